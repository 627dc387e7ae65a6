// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "fixtures.h"

/* Files put together from docs/format.md, without the writer. Small numbers are one byte each. */

#define BYTES(...) (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ })
#define RECORD(tag, ...) tag, sizeof((const u8[]){ __VA_ARGS__ }), __VA_ARGS__
#define NAMED_SCOPE RECORD(2, 's'), RECORD(7, 0, 1)

static struct error *open_chunk(struct recording *rec, byte_vec *file, u32 flags, const u8 *records,
				size_t size)
{
	struct chunk_header header = { .size = size, .flags = flags };
	u8 stored[1024];

	header.stored_size = ZSTD_compress(stored, sizeof(stored), records, size, 1);
	header.checksum = chunk_checksum(&header, stored);
	bytes_append(file, "WPLATREC\1\0\0\0\0\0\0\0", 16);
	bytes_append(file, &header, sizeof(header));
	bytes_append(file, stored, header.stored_size);
	return recording_init(rec, file->at, file->count, "file", READ_DETAILS);
}

#define open_records(rec, file, ...) open_chunk(rec, file, 3, __VA_ARGS__)

static void samples_in_a_chained_chunk_are_refused(void **state)
{
	static const u8 records[] = { NAMED_SCOPE, RECORD(11, 0, 0, 0, 0, 0, 0, 0, 0) };
	byte_vec plain = {}, chained = {};
	struct recording rec;

	assert_no_error(open_records(&rec, &plain, records, sizeof(records)));
	recording_deinit(&rec);
	assert_refused(open_chunk(&rec, &chained, 7, records, sizeof(records)), "makes no sense",
		       "new recording");
	vec_deinit(&plain);
	vec_deinit(&chained);
}

static void unknown_records_and_loss_causes_are_skipped(void **state)
{
	static const u8 records[] = {
		RECORD(0, 1, 2), RECORD(2, 'a'),    RECORD(120, 0xff, 0xff, 2), 0x80,
		RECORD(0x40, 7), RECORD(2, 'b'),    RECORD(13, 120, 9),		RECORD(13, 0, 4),
		RECORD(7, 0, 2), RECORD(127, 0x80),
	};
	struct recording rec;
	byte_vec file = {};

	assert_no_error(open_records(&rec, &file, records, sizeof(records)));
	assert_int_equal(rec.end, RECORDING_WHOLE);
	assert_string_equal(recording_string(&rec, rec.scopes.at[0].name), "b");
	assert_int_equal(recording_lost_records(&rec), 4);
	recording_deinit(&rec);
	vec_deinit(&file);
}

/* Not even a whole number, so a reader that looked at it would fail. */
#define EXTRA 0x55, 0xff

static void fields_after_the_known_ones_are_skipped(void **state)
{
	static const u8 records[] = {
		RECORD(2, 's'),
		RECORD(1, 1, 1, EXTRA),
		RECORD(3, 1, 0, 2, EXTRA),
		RECORD(4, 1, 1, 64, EXTRA),
		RECORD(5, 0, 8, 1, 33, 1, EXTRA),
		RECORD(6, 0, 0),
		RECORD(7, 5, 1, EXTRA),
		RECORD(8, 5, 100, 30, 2, 10, 20, EXTRA),
		RECORD(9, 76, 5, 100, 82, 2, 3, 1, 1, EXTRA),
		RECORD(10, 0, 20, 21, 4, 5, EXTRA),
		RECORD(11, 1, 1, 76, 1, 6, 1, 6, 1, 4, 2, 0xd0, 0x0f, 1, 16, 1, 2, 1, 0, 1, 0,
		       EXTRA),
		RECORD(12, 3, 0, 3, 2, 0, 0, 0, 0, 1, 1, 2, 'x', 0, 0, 0, 0, 0, EXTRA),
		RECORD(13, 1, 6, EXTRA),
	};
	sample_vec samples = {};
	struct recording rec;
	byte_vec file = {};

	assert_no_error(open_records(&rec, &file, records, sizeof(records)));
	assert_string_equal(recording_info(&rec, "s"), "s");
	assert_int_equal(rec.dsos.at[1].flags, DSO_STRIPPED);
	assert_int_equal(rec.symbols.at[1].address, 64);
	assert_memory_equal(&rec.frames.at[1], (&(struct frame){ 1, 8, 1, 33, FRAME_INLINED }),
			    sizeof(struct frame));
	assert_int_equal(rec.scopes.at[0].levels.count, 2);
	assert_int_equal(rec.scopes.at[0].levels.at[1], 20);
	assert_int_equal(rec.accounts.at[0].label.tid, 42);
	assert_int_equal(rec.accounts.at[0].lost.cpu_ns, 5);
	assert_int_equal(rec.task_events.at[0].time, 48);
	assert_int_equal(rec.task_events.at[0].pid, 42);
	assert_int_equal(rec.task_events.at[0].args_size, 2);
	assert_int_equal(rec.losses[LOSS_EVENT], 6);
	recording_for_each_sample(&rec, collect_sample, &samples);
	assert_int_equal(samples.count, 1);
	assert_int_equal(samples.at->time, 4000);
	assert_int_equal(samples.at->cpu, 3);
	assert_int_equal(samples.at->parallelism, 2);
	assert_int_equal(samples.at->weight.cpu_ns, 1000);
	assert_int_equal(samples.at->weight.wall_ns, 992);
	assert_int_equal(samples.at->stack, 1);
	vec_deinit(&samples);
	recording_deinit(&rec);
	vec_deinit(&file);
}

static void fields_that_a_record_leaves_out_are_zero(void **state)
{
	struct recording rec;
	byte_vec file = {};

	assert_no_error(
		open_records(&rec, &file, BYTES(NAMED_SCOPE, RECORD(9, 14), RECORD(10, 0, 20))));
	assert_memory_equal(&rec.accounts.at[0].label, &(struct account_label){ .id = 7 },
			    sizeof(struct account_label));
	assert_int_equal(rec.accounts.at[0].total.wall_ns, 20);
	assert_int_equal(rec.accounts.at[0].total.cpu_ns, 0);
	recording_deinit(&rec);
	vec_deinit(&file);
}

static void assert_senseless(const u8 *records, size_t size)
{
	struct recording rec;
	byte_vec file = {};

	assert_refused(open_records(&rec, &file, records, size), "makes no sense", "new recording");
	vec_deinit(&file);
}

static void a_reference_to_nothing_is_refused(void **state)
{
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_INFO, 1, 2)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SYMBOL, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_FRAME, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_STACKS, 0, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_FRAME, 0), RECORD(TAG_STACKS, 1, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SCOPE_TIME, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_ACCOUNT, 7, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_ACCOUNT_TIME, 7, 1, 1)));
	assert_senseless(BYTES(NAMED_SCOPE,
			       RECORD(TAG_SAMPLES, 1, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 2)));
}

static void a_length_past_the_end_is_refused(void **state)
{
	assert_senseless(BYTES(NAMED_SCOPE, TAG_STRING, 2, 'x'));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_INFO, 0x81)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SCOPE_TIME, 0, 0, 0, 2, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_TASK, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 1)));
	assert_senseless(BYTES(NAMED_SCOPE,
			       RECORD(TAG_SAMPLES, 2, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0)));
}

static void zigzag_keeps_small_differences_small(void **state)
{
	u64 seed = 1;

	for (u64 n = 1; n < 100; n++) {
		assert_int_equal(zigzag_encode(n), 2 * n);
		assert_int_equal(zigzag_encode(-n), 2 * n - 1);
	}
	assert_int_equal(zigzag_encode(INT64_MIN), UINT64_MAX);
	for (int i = 0; i < 10000; i++) {
		u64 value = random_bits(&seed, 64);

		assert_int_equal(zigzag_decode(zigzag_encode(value)), value);
		assert_int_equal(zigzag_decode(zigzag_encode(-value)), -value);
	}
}

static void a_weight_is_rounded_to_one_part_in_1024(void **state)
{
	u64 seed = 1;

	assert_int_equal(weight_encode(1023), 1023);
	assert_int_equal(weight_encode(2047), 1536);
	assert_int_equal(weight_encode(1000000), 6097);
	assert_int_equal(weight_decode(6097), 1000448);
	for (u64 code = 1; code <= weight_encode(INT64_MAX); code++) {
		assert_true(weight_decode(code) > weight_decode(code - 1));
		assert_int_equal(weight_encode(weight_decode(code)), code);
	}
	for (int i = 0; i < 100000; i++) {
		u64 ns = random_bits(&seed, 63);

		assert_in_range(weight_decode(weight_encode(ns)), ns - ns / 1024, ns + ns / 1024);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_in_a_chained_chunk_are_refused),
		cmocka_unit_test(unknown_records_and_loss_causes_are_skipped),
		cmocka_unit_test(fields_after_the_known_ones_are_skipped),
		cmocka_unit_test(fields_that_a_record_leaves_out_are_zero),
		cmocka_unit_test(a_reference_to_nothing_is_refused),
		cmocka_unit_test(a_length_past_the_end_is_refused),
		cmocka_unit_test(zigzag_keeps_small_differences_small),
		cmocka_unit_test(a_weight_is_rounded_to_one_part_in_1024),
	};

	return cmocka_run_group_tests_name("format", tests, NULL, NULL);
}
