// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <wplat/spans.h>

#include <cmocka.h>

#define CAPACITY 256
#define START 1000
#define TOP 0x7f0000000000ULL
#define GOROUTINE 0xc000001380ULL
#define NR_FLAGS 128

static struct wplat_open_span entries[CAPACITY], *buckets[CAPACITY];
static struct wplat_matcher matcher;
static struct wplat_span_thread threads[2];
static struct wplat_record_span last;
static unsigned int counts[NR_FLAGS], total;
static __u64 now;

static void collect(struct wplat_matcher *from, const struct wplat_record_span *record)
{
	assert_int_equal(record->running_ns + record->runnable_ns + record->blocked_ns,
			 record->header.time - record->began);
	assert_true(record->running_ns <= record->header.time - record->began);
	last = *record;
	counts[record->header.flags]++;
	total++;
}

static int reset(void **state)
{
	memset(buckets, 0, sizeof(buckets));
	memset(counts, 0, sizeof(counts));
	matcher = (struct wplat_matcher){
		.entries = entries, .buckets = buckets, .capacity = CAPACITY, .report = collect
	};
	total = 0;
	now = START;
	for (unsigned int i = 0; i < 2; i++) {
		threads[i] = (struct wplat_span_thread){ .key = i + 1, .process = 7, .tid = i + 1 };
		wplat_span_clock_init(&threads[i].clock, WPLAT_SPAN_RUNNING, now);
	}
	return 0;
}

/* Each hit comes 10 ns after whatever was before it. */
static void fire(unsigned int thread, struct wplat_probe probe, struct wplat_span_hit hit)
{
	hit.probe = &probe;
	hit.thread = &threads[thread];
	hit.time = now += 10;
	wplat_matcher_hit(&matcher, &hit);
}

static void at(__u8 role, __u8 flags, __u64 sp)
{
	fire(0, (struct wplat_probe){ .role = role, .flags = flags },
	     (struct wplat_span_hit){ .sp = sp });
}

static void with_id(unsigned int thread, __u8 role, __u64 id)
{
	fire(thread, (struct wplat_probe){ .role = role, .flags = WPLAT_PROBE_ID },
	     (struct wplat_span_hit){ .id = id });
}

static void spend(unsigned int thread, enum wplat_span_state state, __u64 ns)
{
	wplat_span_clock_set(&threads[thread].clock, state, now);
	wplat_span_clock_set(&threads[thread].clock, WPLAT_SPAN_RUNNING, now += ns);
}

#define assert_last(want_flags, length)                                  \
	do {                                                             \
		assert_int_equal(last.header.flags, want_flags);         \
		assert_int_equal(last.header.time - last.began, length); \
	} while (0)

static void a_call_has_its_three_times(void **state)
{
	spend(0, WPLAT_SPAN_BLOCKED, 999);
	at(WPLAT_PROBE_ENTRY, 0, TOP);
	spend(0, WPLAT_SPAN_BLOCKED, 500);
	spend(0, WPLAT_SPAN_RUNNABLE, 70);
	at(WPLAT_PROBE_RETURN, 0, TOP);
	assert_last(0, 580);
	assert_int_equal(last.blocked_ns, 500);
	assert_int_equal(last.runnable_ns, 70);
}

static void jumps_end_or_continue_a_call(void **state)
{
	at(WPLAT_PROBE_ENTRY, 0, TOP);
	at(WPLAT_PROBE_TAIL_CALL, 0, TOP);
	assert_last(WPLAT_SPAN_TAIL_CALL, 10);
	at(WPLAT_PROBE_RETURN, WPLAT_PROBE_SHARED, TOP);
	at(WPLAT_PROBE_ENTRY, WPLAT_PROBE_LOOP, TOP);
	at(WPLAT_PROBE_ENTRY, WPLAT_PROBE_LOOP, TOP);
	at(WPLAT_PROBE_RETURN, WPLAT_PROBE_SHARED, TOP - 64);
	at(WPLAT_PROBE_RETURN, WPLAT_PROBE_SHARED | WPLAT_PROBE_RETURNED, TOP + WPLAT_CALL_PUSHES);
	assert_last(0, 30);
	assert_int_equal(total, 2);
}

static void a_call_on_a_higher_stack_abandons_nothing(void **state)
{
	at(WPLAT_PROBE_ENTRY, 0, TOP - 9000);
	at(WPLAT_PROBE_ENTRY, 0, TOP);
	at(WPLAT_PROBE_RETURN, 0, TOP);
	at(WPLAT_PROBE_RETURN, 0, TOP - 9000);
	assert_last(0, 30);
	assert_int_equal(counts[0], 2);
}

static void the_edges_of_a_recording_and_a_thread_are_flagged(void **state)
{
	at(WPLAT_PROBE_RETURN, 0, TOP);
	assert_last(WPLAT_SPAN_OPEN_AT_START, 10);
	at(WPLAT_PROBE_ENTRY, 0, TOP);
	fire(0, (struct wplat_probe){ .role = WPLAT_PROBE_CALL, .span = 1 },
	     (struct wplat_span_hit){ 0 });
	wplat_matcher_end_thread(&matcher, &threads[1], now, WPLAT_ENDING_EXIT);
	assert_int_equal(total, 1);
	wplat_matcher_end_thread(&matcher, &threads[0], now, WPLAT_ENDING_EXEC);
	assert_last(WPLAT_SPAN_THREAD_ENDED, 10);
	wplat_matcher_end_thread(&matcher, &threads[0], now + 5, WPLAT_ENDING_STOP);
	assert_last(WPLAT_SPAN_OPEN_AT_STOP, 5);
	assert_int_equal(total, 3);
}

static void calls_in_the_kernel_end_latest_first(void **state)
{
	at(WPLAT_PROBE_CALL, 0, 0);
	at(WPLAT_PROBE_CALL, 0, 0);
	at(WPLAT_PROBE_RETURN, 0, 0);
	assert_last(WPLAT_SPAN_NESTED, 10);
	at(WPLAT_PROBE_RETURN, 0, 0);
	assert_last(0, 30);
}

static void two_points_pair_within_a_thread(void **state)
{
	at(WPLAT_PROBE_END, 0, 0);
	assert_last(WPLAT_SPAN_OPEN_AT_START, 10);
	at(WPLAT_PROBE_END, 0, 0);
	at(WPLAT_PROBE_BEGIN, 0, TOP);
	at(WPLAT_PROBE_BEGIN, 0, TOP - 64);
	assert_last(WPLAT_SPAN_ABANDONED, 10);
	fire(1, (struct wplat_probe){ .role = WPLAT_PROBE_BEGIN }, (struct wplat_span_hit){ 0 });
	at(WPLAT_PROBE_END, 0, TOP);
	assert_last(0, 20);
	assert_int_equal(total, 3);
}

static void an_id_takes_the_times_of_the_thread_that_ends_it(void **state)
{
	wplat_span_clock_set(&threads[1].clock, WPLAT_SPAN_BLOCKED, now);
	with_id(0, WPLAT_PROBE_BEGIN, 41);
	with_id(0, WPLAT_PROBE_BEGIN, 42);
	spend(1, WPLAT_SPAN_RUNNABLE, 300);
	with_id(1, WPLAT_PROBE_END, 41);
	assert_last(WPLAT_SPAN_CROSSED, 320);
	assert_int_equal(last.tid, 2);
	assert_int_equal(last.blocked_ns, 10);
	assert_int_equal(last.runnable_ns, 300);
	for (int i = 0; i < WPLAT_SPAN_HISTORY; i++)
		spend(1, WPLAT_SPAN_RUNNABLE, 1);
	with_id(1, WPLAT_PROBE_END, 42);
	assert_int_equal(last.runnable_ns, WPLAT_SPAN_HISTORY / 2);
}

static void ids_that_never_end_make_way(void **state)
{
	for (__u64 id = 0; id < CAPACITY + 10; id++)
		with_id(0, WPLAT_PROBE_BEGIN, id);
	with_id(0, WPLAT_PROBE_END, CAPACITY + 9);
	assert_last(0, 10);
	assert_int_equal(matcher.lost, 10);
	wplat_matcher_end_thread(&matcher, &threads[0], now, WPLAT_ENDING_EXIT);
	wplat_matcher_end_process(&matcher, 8, now, WPLAT_ENDING_EXIT);
	assert_int_equal(total, 1);
	wplat_matcher_end_process(&matcher, 7, now, WPLAT_ENDING_EXIT);
	assert_int_equal(counts[WPLAT_SPAN_THREAD_ENDED], CAPACITY - 1);
}

/* A made-up program, which knows what became of each of its calls. */
struct program {
	unsigned int seed;
	bool go, knows_top, throws;
	unsigned int max_depth, thread;
	__u64 top;
	unsigned int returned, thrown, too_deep;
};

static void step(struct program *program, __u8 role, unsigned int depth)
{
	if (program->go && rand_r(&program->seed) % 4 == 0) {
		program->top += 1 << 20;
		program->thread ^= 1;
	}
	if (rand_r(&program->seed) % 4 == 0)
		spend(program->thread, 1 + rand_r(&program->seed) % 2, 1000);
	fire(program->thread,
	     (struct wplat_probe){ .role = role, .flags = program->go ? WPLAT_PROBE_GO : 0 },
	     (struct wplat_span_hit){ .sp = program->top - 64ULL * (depth + 1),
				      .id = GOROUTINE,
				      .stack_top = program->knows_top ? program->top : 0 });
}

/* Returns false if an exception leaves it. */
static bool call(struct program *program, unsigned int depth, unsigned int deepest)
{
	__u64 began;

	step(program, WPLAT_PROBE_ENTRY, depth);
	began = now;
	if ((depth < deepest && !call(program, depth + 1, deepest) && rand_r(&program->seed) % 2) ||
	    (program->throws && rand_r(&program->seed) % 8 == 0)) {
		program->thrown++;
		return false;
	}
	step(program, WPLAT_PROBE_RETURN, depth);
	if (depth >= WPLAT_MAX_SPAN_DEPTH) {
		program->too_deep++;
		return true;
	}
	program->returned++;
	assert_int_equal(last.began, began);
	assert_int_equal(last.header.time, now);
	assert_int_equal(last.header.flags & ~WPLAT_SPAN_CROSSED, depth ? WPLAT_SPAN_NESTED : 0);
	return true;
}

static void run(struct program program)
{
	unsigned int abandoned = 0;

	reset(NULL);
	program.top = TOP;
	for (int i = 0; i < 500; i++)
		call(&program, 0, rand_r(&program.seed) % program.max_depth);
	step(&program, WPLAT_PROBE_ENTRY, 0);
	wplat_matcher_end_process(&matcher, WPLAT_EVERY_PROCESS, now, WPLAT_ENDING_STOP);
	assert_int_equal(counts[WPLAT_SPAN_OPEN_AT_STOP], 1);
	for (unsigned int flags = 0; flags < NR_FLAGS; flags++)
		abandoned += flags & WPLAT_SPAN_ABANDONED ? counts[flags] : 0;
	assert_int_equal(abandoned, program.thrown);
	assert_int_equal(total, program.returned + program.thrown + 1);
	assert_int_equal(matcher.lost, program.too_deep);
	assert_true(program.throws ? program.thrown : program.too_deep);
}

static void random_programs_are_counted_exactly(void **state)
{
	for (unsigned int seed = 1; seed <= 5; seed++) {
		run((struct program){ seed, .throws = true, .max_depth = 12 });
		run((struct program){ seed, .go = true, .knows_top = true, .throws = true,
				      .max_depth = 12 });
		run((struct program){ seed, .max_depth = 150 });
		run((struct program){ seed, .go = true, .knows_top = true, .max_depth = 150 });
		run((struct program){ seed, .go = true, .max_depth = 150 });
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_call_has_its_three_times, reset),
		cmocka_unit_test_setup(jumps_end_or_continue_a_call, reset),
		cmocka_unit_test_setup(a_call_on_a_higher_stack_abandons_nothing, reset),
		cmocka_unit_test_setup(the_edges_of_a_recording_and_a_thread_are_flagged, reset),
		cmocka_unit_test_setup(calls_in_the_kernel_end_latest_first, reset),
		cmocka_unit_test_setup(two_points_pair_within_a_thread, reset),
		cmocka_unit_test_setup(an_id_takes_the_times_of_the_thread_that_ends_it, reset),
		cmocka_unit_test_setup(ids_that_never_end_make_way, reset),
		cmocka_unit_test(random_programs_are_counted_exactly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
