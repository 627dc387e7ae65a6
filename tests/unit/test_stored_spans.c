// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"
#include "store/records.h"

#define SCOPE 7
#define NR_THREADS 5

typedef VEC(struct span) span_vec;
typedef VEC(struct span_count) count_vec;

static void collect_span(const struct span *span, void *spans)
{
	*vec_push((span_vec *)spans) = *span;
}

static void collect_count(const struct span_count *count, void *counts)
{
	*vec_push((count_vec *)counts) = *count;
}

static struct writer *begin(struct tape *tape)
{
	struct writer *writer = tape_init(tape);

	writer_span_kind(writer, &(struct span_kind){ writer_string(writer, "first"), 1, 2, 3 });
	writer_span_kind(writer, &(struct span_kind){ writer_string(writer, "second"), 0, 0, 0 });
	return writer;
}

/* As in a real recording, the scope is named after its first spans. */
static const struct recording *finish(struct tape *tape)
{
	writer_scope(tape->writer, SCOPE, "scope");
	return tape_finish(tape);
}

static struct span random_span(u64 *seed, u32 tid)
{
	return (struct span){ .began = random_bits(seed, 62),
			      .length_ns = random_bits(seed, 62),
			      .running_ns = random_bits(seed, 62),
			      .runnable_ns = random_bits(seed, 62),
			      .blocked_ns = random_bits(seed, 62),
			      .pid = random_bits(seed, 32),
			      .tid = tid,
			      .kind = random_below(seed, 2),
			      .flags = random_bits(seed, 16) };
}

static void each_threads_spans_come_back_in_order(void **state)
{
	size_t next[NR_THREADS] = {}, count = 70000;
	span_vec written[NR_THREADS] = {}, read = {};
	const struct recording *rec;
	struct tape tape;
	u64 seed = 1;

	begin(&tape);
	for (size_t i = 0; i < count; i++) {
		struct span span = random_span(&seed, random_below(&seed, NR_THREADS));

		*vec_push(&written[span.tid]) = span;
		span.scope = SCOPE;
		writer_span(tape.writer, &span);
	}
	writer_span(tape.writer, &(struct span){ .scope = SCOPE + 1 });
	writer_sample(tape.writer, &(struct sample){});
	rec = finish(&tape);
	recording_for_each_span(rec, collect_span, &read);
	assert_int_equal(read.count, count);
	vec_for_each(span, &read)
		assert_memory_equal(span, &written[span->tid].at[next[span->tid]++], sizeof(*span));
	assert_int_equal(recording_nr_span_kinds(rec), 2);
	assert_string_equal(recording_string(rec, recording_span_kind(rec, 1)->name), "second");
	assert_int_equal(recording_span_kind(rec, 0)->overhead_ns, 3);
	for (int i = 0; i < NR_THREADS; i++)
		vec_deinit(&written[i]);
	vec_deinit(&read);
	tape_deinit(&tape);
}

static void counts_come_back_as_written(void **state)
{
	count_vec written = {}, read = {};
	struct tape tape;
	u64 seed = 2;

	begin(&tape);
	for (u64 i = 0; i < 1000; i++) {
		struct span_count count = { .from = i / 100,
					    .until = i / 50,
					    .count = random_bits(&seed, 20) + 1,
					    .length_ns = random_bits(&seed, 40),
					    .running_ns = random_bits(&seed, 60),
					    .runnable_ns = random_bits(&seed, 60),
					    .blocked_ns = random_bits(&seed, 60),
					    .kind = i / 10 % 2 };

		*vec_push(&written) = count;
		count.scope = SCOPE;
		writer_span_count(tape.writer, &count);
	}
	recording_for_each_span_count(finish(&tape), collect_count, &read);
	assert_int_equal(read.count, written.count);
	assert_memory_equal(read.at, written.at, read.count * sizeof(*read.at));
	vec_deinit(&written);
	vec_deinit(&read);
	tape_deinit(&tape);
}

static void a_span_that_only_runs_takes_under_six_bytes(void **state)
{
	u64 seed = 3, now = NS_PER_S, count = 50000;
	struct tape tape;

	begin(&tape);
	for (u64 i = 0; i < count; i++) {
		u64 length = 20000 + random_below(&seed, 200000);

		now += random_below(&seed, 100000);
		writer_span(tape.writer, &(struct span){ .began = now,
							 .length_ns = length,
							 .running_ns = length,
							 .scope = SCOPE,
							 .pid = 1000,
							 .tid = 1000 + i % NR_THREADS });
		now += length;
	}
	finish(&tape);
	assert_in_range(tape.size, count, 6 * count);
	tape_deinit(&tape);
}

static bool loads(u64 tag, const u8 *body, size_t size)
{
	struct cursor in = cursor_over(body, size);
	struct tape tape;
	bool valid;

	begin(&tape);
	finish(&tape);
	valid = record_load(&tape.rec, tag, &in);
	tape_deinit(&tape);
	return valid;
}

#define LOADS(tag, ...) loads(tag, (u8[]){ __VA_ARGS__ }, sizeof((u8[]){ __VA_ARGS__ }))
#define ONE_SPAN(kind, start) 1, 0, 1, 0, 1, 0, 1, kind, 1, 0, 1, start, 1, 5, 1, 0, 1, 0, 1, 0
#define ONE_COUNT(kind, count, blocked) 0, kind, 0, 9, 1, 1, count, 1, 20, 1, 0, 1, blocked, 1, 0

static void malformed_records_are_refused(void **state)
{
	assert_true(LOADS(TAG_SPANS, 1, ONE_SPAN(1, 2)));
	assert_false(LOADS(TAG_SPANS, 2, ONE_SPAN(1, 2)));
	assert_false(LOADS(TAG_SPANS, 1, ONE_SPAN(2, 2)));
	assert_false(LOADS(TAG_SPANS, 1, ONE_SPAN(1, 1)));
	assert_true(LOADS(TAG_SPAN_COUNTS, ONE_COUNT(1, 3, 30)));
	assert_false(LOADS(TAG_SPAN_COUNTS, ONE_COUNT(1, 3, 31)));
	assert_false(LOADS(TAG_SPAN_COUNTS, ONE_COUNT(1, 0, 0)));
	assert_false(LOADS(TAG_SPAN_COUNTS, ONE_COUNT(2, 3, 0)));
	assert_true(LOADS(TAG_SPAN_KIND, 1));
	assert_false(LOADS(TAG_SPAN_KIND, 100));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_threads_spans_come_back_in_order),
		cmocka_unit_test(counts_come_back_as_written),
		cmocka_unit_test(a_span_that_only_runs_takes_under_six_bytes),
		cmocka_unit_test(malformed_records_are_refused),
	};

	return cmocka_run_group_tests_name("stored spans", tests, NULL, NULL);
}
