// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <wplat/ring.h>

#include <cmocka.h>

struct ring {
	struct wplat_ring_control control;
	struct wplat_ring_end writer;
	struct wplat_ring_end reader;
};

static void rewind_to(struct ring *ring, __u64 position)
{
	ring->control.head = ring->control.tail = position;
	ring->writer.position = ring->reader.position = position;
}

/* One page, mapped twice over as the module does it, and then a page that faults. */
static int ring_create(void **state)
{
	struct ring *ring = calloc(1, sizeof(*ring));
	size_t size = getpagesize();
	char *data = mmap(NULL, 3 * size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	*state = ring;
	if (!ring || data == MAP_FAILED || mprotect(data, size, PROT_READ | PROT_WRITE) ||
	    mremap(data, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, data + size) == MAP_FAILED)
		return -1;
	ring->writer = ring->reader = (struct wplat_ring_end){ &ring->control, data, size, 0 };
	return 0;
}

static int ring_destroy(void **state)
{
	struct ring *ring = *state;

	munmap(ring->writer.data, 3 * ring->writer.size);
	free(ring);
	return 0;
}

static void write_record(struct ring *ring, __u32 size, __u64 number)
{
	struct wplat_record *record = memset(wplat_ring_cursor(&ring->writer), (__u8)number, size);

	*record = (struct wplat_record){ .size = size, .time = number };
	wplat_ring_publish(&ring->writer, size);
}

static __u32 read_record(struct ring *ring, __u64 number)
{
	const struct wplat_record *record = wplat_ring_peek(&ring->reader);
	__u32 size;

	assert_non_null(record);
	assert_int_equal(record->time, number);
	size = record->size;
	for (__u32 i = sizeof(*record); i < size; i++)
		if (((const __u8 *)record)[i] != (__u8)number)
			fail_msg("byte %u of record %llu was overwritten", i, number);
	wplat_ring_consume(&ring->reader, size);
	return size;
}

static void a_record_is_seen_only_once_published(void **state)
{
	struct ring *ring = *state;

	memset(wplat_ring_cursor(&ring->writer), 1, 32);
	assert_null(wplat_ring_peek(&ring->reader));
	write_record(ring, 32, 7);
	assert_int_equal(ring->control.head, 32);
	assert_int_equal(wplat_ring_room(&ring->writer), ring->writer.size - 32);
	assert_int_equal(read_record(ring, 7), 32);
	assert_int_equal(ring->control.tail, 32);
	assert_null(wplat_ring_peek(&ring->reader));
}

static void one_record_can_fill_the_ring_across_its_end(void **state)
{
	struct ring *ring = *state;
	__u64 size = ring->writer.size;

	rewind_to(ring, size - 8);
	assert_int_equal(wplat_ring_room(&ring->writer), size);
	write_record(ring, size, 9);
	assert_int_equal(wplat_ring_room(&ring->writer), 0);
	assert_int_equal(ring->writer.data[size / 2], 9);
	assert_int_equal(read_record(ring, 9), size);
	assert_int_equal(wplat_ring_room(&ring->writer), size);
}

static void a_senseless_tail_reads_as_full_and_the_head_is_never_read(void **state)
{
	struct ring *ring = *state;
	__u64 at = 10 * ring->writer.size + 24;
	const __u64 tails[] = { at + 1, at - ring->writer.size - 1, 0, 1ULL << 63, ~0ULL };

	rewind_to(ring, at);
	for (size_t i = 0; i < sizeof(tails) / sizeof(*tails); i++) {
		ring->control.tail = tails[i];
		assert_int_equal(wplat_ring_room(&ring->writer), 0);
	}
	ring->control.tail = at;
	ring->control.head = 12345;
	assert_int_equal(wplat_ring_room(&ring->writer), ring->writer.size);
	assert_ptr_equal(wplat_ring_cursor(&ring->writer), ring->writer.data + 24);
	write_record(ring, 16, 0);
	assert_int_equal(ring->control.head, at + 16);
}

/* Each run starts shortly before the positions wrap. */
static void random_traffic_arrives_whole_and_in_order(void **state)
{
	struct ring *ring = *state;

	for (unsigned short run = 0; run < 50; run++) {
		unsigned short seed[3] = { 0, run, 0 };
		__u64 written = 0, read = 0, used = 0;

		rewind_to(ring, -8 * (nrand48(seed) % 4096));
		while (written < 500) {
			__u32 size = sizeof(struct wplat_record) + 8 * (nrand48(seed) % 100);

			assert_int_equal(wplat_ring_room(&ring->writer), ring->writer.size - used);
			if (nrand48(seed) % 2 && size <= ring->writer.size - used) {
				write_record(ring, size, written++);
				used += size;
			} else if (used) {
				used -= read_record(ring, read++);
			} else {
				assert_null(wplat_ring_peek(&ring->reader));
			}
		}
	}
}

#define ring_test(test) cmocka_unit_test_setup_teardown(test, ring_create, ring_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ring_test(a_record_is_seen_only_once_published),
		ring_test(one_record_can_fill_the_ring_across_its_end),
		ring_test(a_senseless_tail_reads_as_full_and_the_head_is_never_read),
		ring_test(random_traffic_arrives_whole_and_in_order),
	};

	return cmocka_run_group_tests_name("ring", tests, NULL, NULL);
}
