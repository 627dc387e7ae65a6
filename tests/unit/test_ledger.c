// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <wplat/ledger.h>

#include <cmocka.h>

#define SECOND 1000000000ULL
#define MAX_THREADS 128

struct fixture {
	struct wplat_ledger ledger;
	__u64 levels[MAX_THREADS + 1];
	__u64 closed_levels[MAX_THREADS + 1];
	struct wplat_accumulator accs[MAX_THREADS];
	bool running[MAX_THREADS];
};

struct charge {
	__u64 wall;
	__u64 cpu;
};

static void fixture_init(struct fixture *fix)
{
	*fix = (struct fixture){ 0 };
	wplat_ledger_init(&fix->ledger, fix->levels, MAX_THREADS);
}

static void toggle(struct fixture *fix, int thread, __u64 now)
{
	struct wplat_reading reading;

	wplat_ledger_write_begin(&fix->ledger);
	wplat_ledger_transition(&fix->ledger, now, fix->running[thread] ? -1 : 1, &reading);
	wplat_ledger_write_end(&fix->ledger);
	if (fix->running[thread])
		wplat_accumulator_settle(&fix->accs[thread], &fix->ledger, &reading);
	else
		wplat_accumulator_open(&fix->accs[thread], &reading);
	fix->running[thread] = !fix->running[thread];
}

static struct wplat_reading settle(struct fixture *fix, int thread, __u64 now)
{
	__u32 seq = wplat_ledger_read_begin(&fix->ledger);
	struct wplat_reading reading;

	assert_true(wplat_ledger_read(&fix->ledger, seq, now, &reading));
	wplat_accumulator_settle(&fix->accs[thread], &fix->ledger, &reading);
	return reading;
}

static bool hand_over(struct fixture *fix, int from, int to, __u64 now)
{
	return wplat_ledger_hand_over(&fix->ledger, wplat_ledger_read_begin(&fix->ledger), now,
				      &fix->accs[from], &fix->accs[to]);
}

/* As the module does it: the short way, if that is open. */
static void switch_threads(struct fixture *fix, int from, int to, __u64 now)
{
	if (!hand_over(fix, from, to, now)) {
		struct wplat_reading reading = settle(fix, from, now);

		wplat_accumulator_open(&fix->accs[to], &reading);
	}
	fix->running[from] = false;
	fix->running[to] = true;
}

static __u32 end_epoch(struct fixture *fix, __u64 now)
{
	wplat_ledger_advance(&fix->ledger, now);
	return wplat_ledger_end_epoch(&fix->ledger, fix->closed_levels);
}

static struct charge take(struct wplat_times *times)
{
	struct charge charge;

	wplat_times_take(times, &charge.wall, &charge.cpu);
	return charge;
}

static struct charge collect(struct fixture *fix, int thread)
{
	return take(&fix->accs[thread].pending[wplat_ledger_closed(&fix->ledger)]);
}

#define assert_charge(expression, wall_ns, cpu_ns)      \
	do {                                            \
		struct charge charge = (expression);    \
		assert_int_equal(charge.wall, wall_ns); \
		assert_int_equal(charge.cpu, cpu_ns);   \
	} while (0)

static void nine_serial_seconds_and_one_on_128_threads(void **state)
{
	struct fixture fix;

	fixture_init(&fix);
	wplat_ledger_start(&fix.ledger, SECOND);
	toggle(&fix, 0, 3 * SECOND);
	for (int thread = 1; thread < 128; thread++)
		toggle(&fix, thread, 12 * SECOND);
	for (int thread = 0; thread < 128; thread++)
		toggle(&fix, thread, 13 * SECOND);
	assert_int_equal(end_epoch(&fix, 14 * SECOND), 129);
	assert_int_equal(fix.closed_levels[0], 3 * SECOND);
	assert_int_equal(fix.closed_levels[1], 9 * SECOND);
	assert_int_equal(fix.closed_levels[128], SECOND);
	assert_charge(collect(&fix, 0), 9 * SECOND + SECOND / 128, 10 * SECOND);
	assert_charge(collect(&fix, 127), SECOND / 128, SECOND);
}

static void no_time_passes_before_the_start_or_after_the_stop(void **state)
{
	struct fixture fix;

	fixture_init(&fix);
	toggle(&fix, 0, 10);
	toggle(&fix, 1, 20);
	assert_int_equal(settle(&fix, 0, 50).running, 2);
	assert_int_equal(wplat_ledger_until(&fix.ledger), 0);
	wplat_ledger_start(&fix.ledger, 100);
	wplat_ledger_stop(&fix.ledger, 300);
	toggle(&fix, 0, 400);
	settle(&fix, 1, 500);
	assert_int_equal(end_epoch(&fix, 600), 3);
	assert_int_equal(fix.closed_levels[0] + fix.closed_levels[1], 0);
	assert_int_equal(fix.closed_levels[2], 200);
	assert_int_equal(fix.ledger.began, 100);
	assert_int_equal(wplat_ledger_until(&fix.ledger), 300);
	assert_charge(collect(&fix, 0), 100, 200);
	assert_charge(collect(&fix, 1), 100, 200);
}

static void an_epoch_divides_a_running_accumulator_but_not_its_carry(void **state)
{
	struct fixture fix;

	fixture_init(&fix);
	wplat_ledger_start(&fix.ledger, 0);
	toggle(&fix, 0, 0);
	toggle(&fix, 1, 0);
	toggle(&fix, 1, 100);
	assert_int_equal(end_epoch(&fix, 130), 3);
	settle(&fix, 0, 137);
	assert_charge(collect(&fix, 0), 80, 130);
	assert_charge(take(&fix.accs[0].carry), 87, 137);
	assert_int_equal(end_epoch(&fix, 150), 2);
	assert_int_equal(fix.closed_levels[1], 20);
	settle(&fix, 0, 160);
	assert_charge(collect(&fix, 0), 20, 20);
	assert_charge(take(&fix.accs[0].carry), 23, 23);
}

static void fractions_of_a_nanosecond_are_kept(void **state)
{
	struct fixture fix;
	__u64 wall = 0;

	fixture_init(&fix);
	wplat_ledger_start(&fix.ledger, 0);
	for (int thread = 0; thread < 4; thread++)
		toggle(&fix, thread, 0);
	for (__u64 now = 1; now <= 400; now++) {
		settle(&fix, 0, now);
		wall += take(&fix.accs[0].carry).wall;
	}
	assert_int_equal(wall, 100);
}

static void a_clock_that_steps_back_makes_no_time(void **state)
{
	struct fixture fix;

	fixture_init(&fix);
	wplat_ledger_start(&fix.ledger, 0);
	toggle(&fix, 0, 0);
	switch_threads(&fix, 0, 1, 105);
	toggle(&fix, 1, 100);
	assert_charge(take(&fix.accs[1].carry), 0, 0);
	toggle(&fix, 1, 90);
	toggle(&fix, 1, 120);
	assert_int_equal(end_epoch(&fix, 110), 2);
	assert_int_equal(fix.closed_levels[0], 0);
	assert_int_equal(fix.closed_levels[1], 120);
	assert_charge(collect(&fix, 0), 105, 105);
	assert_charge(collect(&fix, 1), 15, 15);
}

static void a_read_that_meets_a_writer_fails(void **state)
{
	struct wplat_reading reading;
	__u32 before, during;
	struct fixture fix;

	fixture_init(&fix);
	before = wplat_ledger_read_begin(&fix.ledger);
	wplat_ledger_write_begin(&fix.ledger);
	during = wplat_ledger_read_begin(&fix.ledger);
	assert_false(wplat_ledger_read(&fix.ledger, before, 1, &reading));
	assert_false(wplat_ledger_read(&fix.ledger, during, 1, &reading));
	wplat_ledger_write_end(&fix.ledger);
	assert_false(wplat_ledger_read(&fix.ledger, before, 1, &reading));
	assert_false(wplat_ledger_read(&fix.ledger, during, 1, &reading));
	assert_int_equal(settle(&fix, 0, 1).running, 0);
}

static void a_hand_over_is_whole_or_changes_nothing(void **state)
{
	struct wplat_accumulator before[2];
	struct fixture fix;
	__u32 seq;

	fixture_init(&fix);
	toggle(&fix, 0, 10);
	memcpy(before, fix.accs, sizeof(before));
	assert_false(hand_over(&fix, 0, 1, 20)); /* paused */
	wplat_ledger_start(&fix.ledger, 100);
	assert_false(hand_over(&fix, 0, 1, 99));
	seq = wplat_ledger_read_begin(&fix.ledger);
	toggle(&fix, 2, 100);
	assert_false(wplat_ledger_hand_over(&fix.ledger, seq, 110, &fix.accs[0], &fix.accs[1]));
	wplat_ledger_write_begin(&fix.ledger);
	assert_false(hand_over(&fix, 0, 1, 110));
	wplat_ledger_write_end(&fix.ledger);
	assert_memory_equal(before, fix.accs, sizeof(before));

	assert_true(hand_over(&fix, 0, 1, 140));
	end_epoch(&fix, 200);
	assert_false(hand_over(&fix, 1, 0, 210));
	settle(&fix, 1, 210);
	assert_charge(collect(&fix, 0), 20, 40);
	assert_charge(collect(&fix, 1), 30, 60);
	assert_true(hand_over(&fix, 1, 0, 220));
}

#define THREADS 6
#define TICK 60ULL /* every count of threads divides it, so the model is exact */

/* The model pays each running thread its part of each tick. */
struct model {
	__u64 now;
	__u64 levels[THREADS + 1];
	struct charge pending[THREADS];
};

static void pass_time(struct model *model, const struct fixture *fix, __u64 dt)
{
	int running = 0;

	for (int thread = 0; thread < THREADS; thread++)
		running += fix->running[thread];
	for (int thread = 0; running && thread < THREADS; thread++) {
		model->pending[thread].wall += fix->running[thread] * dt / running;
		model->pending[thread].cpu += fix->running[thread] * dt;
	}
	model->levels[running] += dt;
	model->now += dt;
}

static void act_at_random(struct model *model, struct fixture *fix, unsigned short *seed, int times)
{
	while (times--) {
		int one = (int)(nrand48(seed) % THREADS), other = (int)(nrand48(seed) % THREADS);

		pass_time(model, fix, nrand48(seed) % 50 * TICK);
		if (!fix->running[one] || nrand48(seed) % 2)
			toggle(fix, one, model->now);
		else if (fix->running[other])
			settle(fix, one, model->now);
		else
			switch_threads(fix, one, other, model->now);
	}
}

/* Threads go on switching between the end of an epoch and the settling, as in the kernel. */
static void check_an_epoch(struct model *model, struct fixture *fix, unsigned short *seed)
{
	struct model closed;
	__u32 count;

	act_at_random(model, fix, seed, (int)(nrand48(seed) % 30));
	count = end_epoch(fix, model->now);
	closed = *model;
	*model = (struct model){ .now = closed.now };
	act_at_random(model, fix, seed, (int)(nrand48(seed) % 5));
	for (__u32 k = 0; k <= THREADS; k++)
		assert_int_equal(k < count ? fix->closed_levels[k] : 0, closed.levels[k]);
	for (int thread = 0; thread < THREADS; thread++) {
		if (fix->running[thread])
			settle(fix, thread, model->now);
		assert_charge(collect(fix, thread), closed.pending[thread].wall,
			      closed.pending[thread].cpu);
	}
}

/* Each run starts just before the integrals, the epoch and the sequence count wrap. */
static void random_schedules_match_the_model(void **state)
{
	for (unsigned short run = 0; run < 200; run++) {
		unsigned short seed[3] = { 0, run, 0 };
		struct model model = { .now = SECOND };
		struct fixture fix;

		fixture_init(&fix);
		fix.ledger.total = (struct wplat_times){ -1000 * TICK, -100000 * TICK };
		fix.ledger.epoch = -(run % 8U);
		fix.ledger.seq = -64U;
		wplat_ledger_start(&fix.ledger, model.now);
		for (int epoch = 0; epoch < 20; epoch++)
			check_an_epoch(&model, &fix, seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nine_serial_seconds_and_one_on_128_threads),
		cmocka_unit_test(no_time_passes_before_the_start_or_after_the_stop),
		cmocka_unit_test(an_epoch_divides_a_running_accumulator_but_not_its_carry),
		cmocka_unit_test(fractions_of_a_nanosecond_are_kept),
		cmocka_unit_test(a_clock_that_steps_back_makes_no_time),
		cmocka_unit_test(a_read_that_meets_a_writer_fails),
		cmocka_unit_test(a_hand_over_is_whole_or_changes_nothing),
		cmocka_unit_test(random_schedules_match_the_model),
	};

	return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
