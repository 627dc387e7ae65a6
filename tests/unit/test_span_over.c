// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "capture/recorder/recorder.h"

#define US 1000ULL
#define MS NS_PER_MS
#define START (100 * NS_PER_S)
#define OVER (5 * MS)

enum {
	WORKER = 1,
	HOLDER,
	HOLDERS_WAKER,
	BYSTANDER
};

/* Each thread's account has the thread's number. */
struct scene {
	struct tape tape;
	struct capture_options options;
	struct span_progress progress[WPLAT_MAX_SPANS];
	struct details details;
	struct spans spans;
};

typedef VEC(struct span_count) count_vec;

static void collect_span(const struct span *span, void *spans)
{
	*vec_push((span_vec *)spans) = *span;
}

static void collect_count(const struct span_count *count, void *counts)
{
	*vec_push((count_vec *)counts) = *count;
}

static void scene_init(struct scene *scene)
{
	*scene = (struct scene){ .options.span_over_ns = OVER };
	*vec_push(&scene->options.spans) = "request";
	scene->details = (struct details){ .writer = tape_init(&scene->tape), .over_ns = OVER };
	scene->spans =
		(struct spans){ &scene->options, &scene->details, scene->progress, .from = 0 };
	writer_scope(scene->tape.writer, 0, "scope");
	for (u32 tid = WORKER; tid <= BYSTANDER; tid++)
		writer_account(scene->tape.writer,
			       &(struct account_label){ .id = tid, .tid = tid });
}

static const struct recording *scene_finish(struct scene *scene, u64 now)
{
	spans_settle(&scene->spans, now);
	spans_end_file(&scene->spans);
	return tape_finish(&scene->tape);
}

static void scene_deinit(struct scene *scene)
{
	spans_deinit(&scene->spans);
	details_deinit(&scene->details);
	vec_deinit(&scene->options.spans);
	tape_deinit(&scene->tape);
}

static struct wplat_record_span span_record(u64 began, u64 length)
{
	return (struct wplat_record_span){
		{ sizeof(struct wplat_record_span), WPLAT_RECORD_SPAN, 0, began + length },
		.began = began,
		.running_ns = length - length / 3,
		.blocked_ns = length / 3,
		.tid = WORKER,
	};
}

static void add_span(struct scene *scene, u64 began, u64 length)
{
	struct wplat_record_span record = span_record(began, length);

	spans_take(&scene->spans, &record);
}

static void add_wait(struct scene *scene, u32 tid, u64 left, u64 resumed, u32 waker)
{
	struct wait wait = { tid, left, resumed - US, resumed, .waker_tid = waker };

	details_add_wait(&scene->details, tid, &wait);
	details_add_delay_share(&scene->details, &(struct delay_share){ resumed, US, tid, 0 });
}

/* One for each millisecond. Its CPU stands for what it shows. */
static void add_samples(struct scene *scene, u32 tid, u64 from, u64 until, u32 cpu)
{
	for (u64 time = from + MS / 2; time < until; time += MS)
		details_add_sample(&scene->details, tid,
				   &(struct sample){ tid, time, { 1 << 20, 1 << 20 }, .cpu = cpu });
}

static int compare_lengths(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)left, *(const u64 *)right);
}

static void counts_are_exact_and_lengths_within_a_hundredth(void **state)
{
	u64 seed = 1, now = START, running_ns = 0, blocked_ns = 0;
	count_vec counts = {};
	u64_vec lengths = {};
	struct scene scene;
	size_t next = 0;

	scene_init(&scene);
	for (int i = 0; i < 20000; i++) {
		u64 length = *vec_push(&lengths) = random_bits(&seed, 22);

		add_span(&scene, now, length);
		now += length;
		running_ns += length - length / 3;
		blocked_ns += length / 3;
	}
	recording_for_each_span_count(scene_finish(&scene, now), collect_count, &counts);
	vec_sort(&lengths, compare_lengths);
	vec_for_each(count, &counts) {
		for (u64 i = 0; i < count->count; i++, next++)
			assert_in_range(count->length_ns, lengths.at[next] - lengths.at[next] / 99,
					lengths.at[next] + lengths.at[next] / 99);
		running_ns -= count->running_ns;
		blocked_ns -= count->blocked_ns;
	}
	assert_int_equal(next, lengths.count);
	assert_int_equal(running_ns | blocked_ns, 0);
	vec_deinit(&counts);
	vec_deinit(&lengths);
	scene_deinit(&scene);
}

/* Every other second is three times as busy, and each has its longer spans in its second half. */
static void each_short_span_has_the_same_chance_to_be_an_example(void **state)
{
	size_t in_busy = 0, longer = 0, nr_seconds = 100;
	span_vec examples = {};
	struct scene scene;

	scene_init(&scene);
	for (u64 second = 0; second < nr_seconds; second++) {
		u64 count = second % 2 ? 1500 : 500, from = START + second * NS_PER_S;

		for (u64 i = 0; i < count; i++)
			add_span(&scene, from + i * NS_PER_S / count, i < count / 2 ? US : 2 * US);
		spans_settle(&scene.spans, from + NS_PER_S);
	}
	recording_for_each_span(scene_finish(&scene, 0), collect_span, &examples);
	vec_for_each(span, &examples) {
		assert_int_equal(span->flags, SPAN_EXAMPLE);
		in_busy += span->began / NS_PER_S % 2;
		longer += span->length_ns > US;
	}
	assert_in_range(examples.count, 30 * nr_seconds, 35 * nr_seconds);
	assert_in_range(100 * in_busy / examples.count, 72, 77);
	assert_in_range(100 * longer / examples.count, 47, 52);
	vec_deinit(&examples);
	scene_deinit(&scene);
}

static size_t count_samples(const sample_vec *samples, u32 tid, u32 cpu)
{
	size_t count = 0;

	vec_for_each(sample, samples)
		count += sample->account == tid - 1 && sample->cpu == cpu &&
			 sample->weight.cpu_ns == 1 << 20;
	return count;
}

static void a_long_span_keeps_its_detail_and_that_of_its_causes(void **state)
{
	u64 began = START + 100 * MS, end = START + 300 * MS;
	const struct recording *rec;
	sample_vec samples = {};
	struct scene scene;

	scene_init(&scene);
	add_wait(&scene, WORKER, START, START + MS, BYSTANDER);
	add_samples(&scene, WORKER, START + MS, began, 0);
	add_samples(&scene, WORKER, began, began + 10 * MS, 1);
	add_wait(&scene, WORKER, began + 10 * MS, began + 40 * MS, HOLDER);
	add_samples(&scene, WORKER, began + 40 * MS, end, 0);
	add_samples(&scene, HOLDER, START, began + 10 * MS, 0);
	add_wait(&scene, HOLDER, began + 10 * MS, began + 30 * MS, HOLDERS_WAKER);
	add_samples(&scene, HOLDER, began + 30 * MS, began + 40 * MS, 1);
	add_wait(&scene, HOLDER, began + 50 * MS, began + 60 * MS, BYSTANDER);
	add_samples(&scene, HOLDERS_WAKER, START, began + 10 * MS, 0);
	add_samples(&scene, HOLDERS_WAKER, began + 10 * MS, began + 30 * MS, 1);
	add_samples(&scene, HOLDERS_WAKER, began + 30 * MS, end, 0);
	add_samples(&scene, BYSTANDER, START, end, 0);
	add_span(&scene, began, 40 * MS);
	rec = scene_finish(&scene, end);
	recording_for_each_sample(rec, collect_sample, &samples);
	assert_int_equal(count_samples(&samples, WORKER, 1), 10);
	assert_int_equal(count_samples(&samples, HOLDER, 1), 10);
	assert_int_equal(count_samples(&samples, HOLDERS_WAKER, 1), 20);
	assert_int_equal(samples.count, 40 + 2 + 1 + 2 + 1);
	assert_int_equal(rec->waits.count, 2);
	assert_int_equal(rec->delay_shares.count, 2);
	vec_for_each(wait, &rec->waits)
		assert_int_equal(wait->left, began + 10 * MS);
	assert_int_equal(rec->accounts.at[WORKER - 1].sampled.cpu_ns, (99 + 10 + 160) << 20);
	assert_int_equal(rec->accounts.at[BYSTANDER - 1].sampled.cpu_ns, 300 << 20);
	vec_deinit(&samples);
	scene_deinit(&scene);
}

static void merged_samples_keep_the_profiles_proportions(void **state)
{
	u64 weights[2] = {}, now = START;
	sample_vec samples = {};
	struct scene scene;

	scene_init(&scene);
	for (int i = 0; i < 2000; i++, now += 20 * MS) {
		add_samples(&scene, BYSTANDER, now, now + 15 * MS, 0);
		add_samples(&scene, BYSTANDER, now + 15 * MS, now + 20 * MS, 1);
		spans_settle(&scene.spans, now + 20 * MS);
	}
	assert_in_range(scene.details.nr_held, 2000, 4000);
	recording_for_each_sample(scene_finish(&scene, now), collect_sample, &samples);
	assert_in_range(samples.count, 1, 2000);
	vec_for_each(sample, &samples)
		weights[sample->cpu] += sample->weight.cpu_ns >> 20;
	assert_int_equal(weights[0] + weights[1], 40000);
	assert_in_range(weights[1], 7000, 13000);
	vec_deinit(&samples);
	scene_deinit(&scene);
}

static void a_span_of_half_a_minute_keeps_its_first_wait(void **state)
{
	struct scene scene;

	scene_init(&scene);
	add_span(&scene, START, US);
	add_wait(&scene, WORKER, START + 2 * MS, START + 3 * MS, 0);
	for (u64 second = 1; second < 30; second++)
		spans_settle(&scene.spans, START + second * NS_PER_S);
	add_span(&scene, START + MS, 30 * NS_PER_S);
	assert_int_equal(scene_finish(&scene, START + 31 * NS_PER_S)->waits.count, 1);
	scene_deinit(&scene);
}

static void add_checkpoint(byte_vec *batch, u64 time, u16 flags)
{
	struct wplat_record_scope *scope =
		batch_add(batch, WPLAT_RECORD_SCOPE, time, sizeof(*scope));

	scope->header.flags = flags ? 0 : WPLAT_TOTALS_FIRST;
	scope->began = START;
	((struct wplat_record *)batch_add(batch, WPLAT_RECORD_CHECKPOINT, time,
					  sizeof(struct wplat_record_checkpoint)))
		->flags = flags;
}

static void add_two_spans(byte_vec *batch, u64 began)
{
	struct wplat_record_span records[] = { span_record(began, US),
					       span_record(began + MS, 2 * OVER) };

	bytes_append(batch, records, sizeof(records));
}

static void each_file_has_its_own_spans_and_the_latest_cost(void **state)
{
	struct capture_options options = { .target.name = "scope",
					   .in_intervals = true,
					   .span_over_ns = OVER };
	struct record_span_cost *cost;
	struct record_rotate *rotate;
	struct recorder *recorder;
	struct tape tapes[2];
	byte_vec batch = {};

	*vec_push(&options.spans) = "request";
	recorder = recorder_create(tape_init(&tapes[0]), &options, NULL);
	add_two_spans(&batch, START);
	cost = batch_add(&batch, RECORD_SPAN_COST, 0, sizeof(*cost));
	cost->cost_ns = 7;
	add_checkpoint(&batch, START + NS_PER_S, 0);
	rotate = batch_add(&batch, RECORD_ROTATE, 0, sizeof(*rotate));
	rotate->writer = tape_init(&tapes[1]);
	add_two_spans(&batch, START + NS_PER_S);
	add_checkpoint(&batch, START + 2 * NS_PER_S, WPLAT_CHECKPOINT_FINAL);
	assert_no_error(recorder_take(recorder, &batch));
	for (int i = 0; i < 2; i++) {
		const struct recording *rec = tape_open(&tapes[i]);
		count_vec counts = {};
		span_vec spans = {};

		recording_for_each_span(rec, collect_span, &spans);
		recording_for_each_span_count(rec, collect_count, &counts);
		assert_int_equal(recording_nr_span_kinds(rec), 1);
		assert_int_equal(recording_span_kind(rec, 0)->cost_ns, 7);
		assert_string_equal(recording_info(rec, "span-over"), "5000000");
		assert_int_equal(counts.count, 1);
		assert_int_equal(spans.count, 2);
		assert_int_equal(spans.at[1].began, START + i * NS_PER_S + MS);
		vec_deinit(&counts);
		vec_deinit(&spans);
		tape_deinit(&tapes[i]);
	}
	recorder_destroy(recorder);
	vec_deinit(&options.spans);
	vec_deinit(&batch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_are_exact_and_lengths_within_a_hundredth),
		cmocka_unit_test(each_short_span_has_the_same_chance_to_be_an_example),
		cmocka_unit_test(a_long_span_keeps_its_detail_and_that_of_its_causes),
		cmocka_unit_test(merged_samples_keep_the_profiles_proportions),
		cmocka_unit_test(a_span_of_half_a_minute_keeps_its_first_wait),
		cmocka_unit_test(each_file_has_its_own_spans_and_the_latest_cost),
	};

	return cmocka_run_group_tests_name("span over", tests, NULL, NULL);
}
