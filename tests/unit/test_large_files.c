// SPDX-License-Identifier: GPL-2.0-only
/* Recordings that are large enough for chunks of code, and for the reader's second thread. */
#include <sched.h>

#include "fixtures.h"

#include "store/chunks.h"
#include "store/read_ahead.h"

#define NR_COMMITS 40
#define SAMPLES_PER_COMMIT 3000
#define ITEMS 1000000

struct large {
	struct tape tape;
	sample_vec samples; /* in the place of its stack, each has its innermost frame's offset */
	u32_vec wait_offsets;
};

/* As without frame pointers: one root, and a new frame under it. Some commits have a wait there. */
static void write_commit(struct large *large, u32 number, u32 root, u64 *seed)
{
	struct writer *writer = large->tape.writer;
	auto_free char *name = xformat("function%u", number);
	u32 symbol = writer_symbol(writer, &(struct symbol){ .name = writer_string(writer, name) });

	for (int i = 0; i < SAMPLES_PER_COMMIT; i++) {
		struct frame frame = { symbol, .offset = (u32)random_next(seed) };
		struct sample sample = {
			.account = 1,
			.time = (large->samples.count * 1000 + random_below(seed, 1000)) * 1000,
			.weight = { random_bits(seed, 10), random_bits(seed, 10) },
			.stack = writer_stack(writer, (u32[]){ root, writer_frame(writer, &frame) },
					      2),
			.cpu = random_bits(seed, 9),
		};

		writer_sample(writer, &sample);
		if (!i && number % 3 == 0) {
			writer_wait(writer, &(struct wait){ .account = 1, .stack = sample.stack });
			*vec_push(&large->wait_offsets) = frame.offset;
		}
		sample.stack = frame.offset;
		*vec_push(&large->samples) = sample;
	}
	assert_no_error(writer_commit(writer, false));
}

static int large_create(void **state)
{
	struct large *large = xnew(struct large);
	struct writer *writer = tape_init(&large->tape);
	u32 root = writer_frame(writer, &(struct frame){});
	u64 seed = 1;

	writer_scope(writer, 0, "scope");
	writer_account(writer, &(struct account_label){ .id = 1 });
	for (u32 number = 0; number < NR_COMMITS; number++)
		write_commit(large, number, root, &seed);
	assert_int_equal(tape_finish(&large->tape)->end, RECORDING_WHOLE);
	assert_true(large->tape.size > 1 << 20);
	*state = large;
	return 0;
}

static int large_destroy(void **state)
{
	struct large *large = *state;

	tape_deinit(&large->tape);
	vec_deinit(&large->samples);
	vec_deinit(&large->wait_offsets);
	free(large);
	return 0;
}

static u32 offset_at(const struct recording *rec, u32 stack)
{
	const struct stack *root = &rec->stacks.at[rec->stacks.at[stack].caller];

	assert_true(root->frame == 1 && !root->caller);
	return rec->frames.at[rec->stacks.at[stack].frame].offset;
}

static void assert_reads_back(const struct large *large, u32 how)
{
	struct recording rec;
	sample_vec got = {};

	assert_no_error(recording_init(&rec, large->tape.bytes, large->tape.size, "file",
				       how | READ_DETAILS));
	recording_for_each_sample(&rec, collect_sample, &got);
	assert_int_equal(got.count, large->samples.count);
	assert_int_equal(rec.accounts.at[0].nr_samples, got.count);
	vec_for_each(sample, &got) {
		const struct sample *wanted = &large->samples.at[sample - got.at];

		assert_true(sample->time == wanted->time && sample->cpu == wanted->cpu);
		assert_memory_equal(&sample->weight, &wanted->weight, sizeof(struct weight));
		assert_true(how & READ_NO_CODE ? !sample->stack :
						 offset_at(&rec, sample->stack) == wanted->stack);
	}
	assert_int_equal(!rec.waits.count, !!(how & READ_WAITS_LATER));
	assert_no_error(recording_load_waits(&rec, "file"));
	assert_int_equal(rec.waits.count, large->wait_offsets.count);
	for (size_t i = 0; !(how & READ_NO_CODE) && i < rec.waits.count; i++)
		assert_int_equal(offset_at(&rec, rec.waits.at[i].stack), large->wait_offsets.at[i]);
	vec_deinit(&got);
	recording_deinit(&rec);
}

static void all_comes_back_with_code_and_without(void **state)
{
	assert_reads_back(*state, 0);
	assert_reads_back(*state, READ_NO_CODE);
}

static void waits_can_be_loaded_later(void **state)
{
	assert_reads_back(*state, READ_WAITS_LATER);
}

static void a_wait_that_was_put_off_is_checked_when_it_is_loaded(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_scope(writer, 0, "scope");
	writer_wait(writer, &(struct wait){ .waker = 100 });
	assert_no_error(writer_commit(writer, true));
	tape.bytes = file_read(&tape.size, "/proc/self/fd/%d", tape.fd);
	assert_no_error(recording_init(&tape.rec, tape.bytes, tape.size, "file",
				       READ_DETAILS | READ_WAITS_LATER));
	assert_refused(recording_load_waits(&tape.rec, "file"),
		       "file holds a record that makes no sense", "new recording");
	tape_deinit(&tape);
}

static void all_comes_back_on_one_cpu(void **state)
{
	cpu_set_t allowed, one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_reads_back(*state, 0);
	assert_int_equal(sched_setaffinity(0, sizeof(allowed), &allowed), 0);
}

/* Its checksum is mended, so only decompressing it shows the fault. */
static void a_chunk_of_code_is_read_only_with_code(void **state)
{
	const struct tape *tape = &((struct large *)*state)->tape;
	auto_free u8 *copy = memcpy(xcalloc_array(tape->size, 1), tape->bytes, tape->size);
	size_t at = sizeof(struct file_header);
	struct chunk_header header;
	struct recording rec;

	for (;; at += sizeof(header) + header.stored_size) {
		assert_true(at < tape->size);
		memcpy(&header, copy + at, sizeof(header));
		if (header.flags & CHUNK_CODE && at > tape->size / 2)
			break;
	}
	copy[at + sizeof(header)] ^= 1;
	header.checksum = chunk_checksum(&header, copy + at + sizeof(header));
	memcpy(copy + at, &header, sizeof(header));
	assert_refused(recording_init(&rec, copy, tape->size, "file", 0), "makes no sense",
		       "new recording");
	assert_no_error(recording_init(&rec, copy, tape->size, "file", READ_NO_CODE));
	recording_deinit(&rec);
}

/* Such a stack is a few bytes, and nearly all of them can be foreseen. */
static void stacks_under_one_root_take_little_room(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u32 root = writer_frame(writer, &(struct frame){});

	writer_scope(writer, 0, "scope");
	for (int i = 0; i < 20000; i++)
		writer_stack(writer, (u32[]){ root, writer_frame(writer, &(struct frame){}) }, 2);
	assert_in_range(tape_finish(&tape)->stacks.count, 20000, 21000);
	assert_in_range(tape.size, 1, 2000);
	tape_deinit(&tape);
}

struct counting {
	u64 nr_produced;
	u64 nr_consumed;
	u64 stop_at;
};

static void produce_numbers(struct read_ahead *ahead, void *context)
{
	struct counting *counting = context;

	do
		bytes_append(read_ahead_buffer(ahead), &counting->nr_produced, sizeof(u64));
	while (++counting->nr_produced < ITEMS && read_ahead_pass(ahead));
}

static bool consume_numbers(u8 *items, size_t size, void *context)
{
	struct counting *counting = context;

	for (struct cursor rest = cursor_over(items, size); rest.left; counting->nr_consumed++)
		if (cursor_u64(&rest) != counting->nr_consumed ||
		    counting->nr_consumed == counting->stop_at)
			return false;
	return true;
}

static void the_producer_stops_soon_after_the_consumer(void **state)
{
	static const size_t file_sizes[] = { 0, SIZE_MAX };
	static const u64 stops[] = { 0, ITEMS / 2, ITEMS - 1, ITEMS };

	for (size_t i = 0; i < ARRAY_SIZE(file_sizes) * ARRAY_SIZE(stops); i++) {
		struct counting counting = { .stop_at = stops[i / 2] };

		assert_int_equal(read_ahead_run(produce_numbers, consume_numbers, &counting,
						file_sizes[i % 2]),
				 counting.stop_at == ITEMS);
		assert_int_equal(counting.nr_consumed, counting.stop_at);
		assert_true(counting.nr_produced <= counting.stop_at + ITEMS / 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_comes_back_with_code_and_without),
		cmocka_unit_test(waits_can_be_loaded_later),
		cmocka_unit_test(a_wait_that_was_put_off_is_checked_when_it_is_loaded),
		cmocka_unit_test(all_comes_back_on_one_cpu),
		cmocka_unit_test(a_chunk_of_code_is_read_only_with_code),
		cmocka_unit_test(stacks_under_one_root_take_little_room),
		cmocka_unit_test(the_producer_stops_soon_after_the_consumer),
	};

	return cmocka_run_group_tests_name("large files", tests, large_create, large_destroy);
}
