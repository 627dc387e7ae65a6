// SPDX-License-Identifier: GPL-2.0-only
/*
 * A writer that drops what does not fit, as the module does, against a reader on another thread.
 * The ring's two indices are all that orders them, so a missing barrier is a reported race.
 */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <wplat/ring.h>

#include <cmocka.h>

#define SIZE 1024
#define RECORDS 200000

/* ThreadSanitizer cannot see through a second mapping, so words are wrapped one by one. */
static __u64 data[SIZE / 8];
static struct wplat_ring_control control;
static bool kept[RECORDS], seen[RECORDS];

static __u64 *word(const void *record, __u32 index)
{
	return &data[((const __u64 *)record - data + index) % (SIZE / 8)];
}

static __u32 size_of(__u64 number)
{
	return 16 + 8 * (number * 7 % 23);
}

static void *write_all(void *end)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct wplat_ring_end *writer = end;

	for (__u64 number = 0; number < RECORDS; number++) {
		bool insist = number == RECORDS - 1 || !(nrand48(seed) % 64);
		__u32 size = size_of(number);

		while (insist && wplat_ring_room(writer) < size)
			sched_yield();
		kept[number] = wplat_ring_room(writer) >= size;
		if (!kept[number])
			continue;
		for (__u32 i = 0; i < size / 8; i++)
			*word(wplat_ring_cursor(writer), i) = number + i;
		wplat_ring_publish(writer, size);
	}
	return NULL;
}

static void the_reader_gets_just_what_the_writer_kept(void **state)
{
	struct wplat_ring_end writer = { &control, (char *)data, SIZE, 0 }, reader = writer;
	__u64 next = 0, count = 0;
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, write_all, &writer), 0);
	while (next < RECORDS) {
		const struct wplat_record *record = wplat_ring_peek(&reader);
		__u64 number;

		if (!record) {
			sched_yield();
			continue;
		}
		number = *word(record, 0);
		assert_in_range(number, next, RECORDS - 1);
		for (__u32 i = 0; i < size_of(number) / 8; i++)
			assert_int_equal(*word(record, i), number + i);
		wplat_ring_consume(&reader, size_of(number));
		seen[number] = true;
		next = number + 1;
		count++;
	}
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_memory_equal(seen, kept, sizeof(seen));
	assert_true(count > RECORDS / 100);
	assert_int_equal(wplat_ring_room(&writer), SIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_reader_gets_just_what_the_writer_kept),
	};

	return cmocka_run_group_tests_name("ring with threads", tests, NULL, NULL);
}
