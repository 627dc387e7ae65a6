// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <wplat/ledger.h>

#include <cmocka.h>

#define SECOND 1000000000ULL
#define MAX_THREADS 128

struct books {
	struct wplat_ledger ledger;
	__u64 levels[MAX_THREADS + 1];
	__u64 cut[MAX_THREADS + 1];
	struct wplat_tab tabs[MAX_THREADS];
	bool running[MAX_THREADS];
};

struct charge {
	__u64 wall;
	__u64 cpu;
};

static void books_init(struct books *books)
{
	*books = (struct books){ 0 };
	wplat_ledger_init(&books->ledger, books->levels, MAX_THREADS);
}

static void toggle(struct books *books, int thread, __u64 now)
{
	struct wplat_reading reading;

	wplat_ledger_write_begin(&books->ledger);
	wplat_ledger_step(&books->ledger, now, books->running[thread] ? -1 : 1, &reading);
	wplat_ledger_write_end(&books->ledger);
	if (books->running[thread])
		wplat_tab_settle(&books->tabs[thread], &books->ledger, &reading);
	else
		wplat_tab_open(&books->tabs[thread], &reading);
	books->running[thread] = !books->running[thread];
}

static struct wplat_reading settle(struct books *books, int thread, __u64 now)
{
	__u32 seq = wplat_ledger_read_begin(&books->ledger);
	struct wplat_reading reading;

	assert_true(wplat_ledger_read(&books->ledger, seq, now, &reading));
	wplat_tab_settle(&books->tabs[thread], &books->ledger, &reading);
	return reading;
}

static void hand_over(struct books *books, int from, int to, __u64 now)
{
	struct wplat_reading reading = settle(books, from, now);

	wplat_tab_open(&books->tabs[to], &reading);
	books->running[from] = false;
	books->running[to] = true;
}

static __u32 cut(struct books *books, __u64 now)
{
	wplat_ledger_advance(&books->ledger, now);
	return wplat_ledger_cut(&books->ledger, books->cut);
}

static struct charge take(struct wplat_times *times)
{
	struct charge charge;

	wplat_times_take(times, &charge.wall, &charge.cpu);
	return charge;
}

static struct charge collect(struct books *books, int thread)
{
	return take(&books->tabs[thread].owed[wplat_ledger_closed(&books->ledger)]);
}

#define assert_charge(expression, wall_ns, cpu_ns)      \
	do {                                            \
		struct charge charge = (expression);    \
		assert_int_equal(charge.wall, wall_ns); \
		assert_int_equal(charge.cpu, cpu_ns);   \
	} while (0)

static void nine_serial_seconds_and_one_on_128_threads(void **state)
{
	struct books books;

	books_init(&books);
	wplat_ledger_start(&books.ledger, SECOND);
	toggle(&books, 0, 3 * SECOND);
	for (int thread = 1; thread < 128; thread++)
		toggle(&books, thread, 12 * SECOND);
	for (int thread = 0; thread < 128; thread++)
		toggle(&books, thread, 13 * SECOND);
	assert_int_equal(cut(&books, 14 * SECOND), 129);
	assert_int_equal(books.cut[0], 3 * SECOND);
	assert_int_equal(books.cut[1], 9 * SECOND);
	assert_int_equal(books.cut[128], SECOND);
	assert_charge(collect(&books, 0), 9 * SECOND + SECOND / 128, 10 * SECOND);
	assert_charge(collect(&books, 127), SECOND / 128, SECOND);
}

static void no_time_passes_before_the_start_or_after_the_stop(void **state)
{
	struct books books;

	books_init(&books);
	toggle(&books, 0, 10);
	toggle(&books, 1, 20);
	assert_int_equal(settle(&books, 0, 50).running, 2);
	assert_int_equal(wplat_ledger_until(&books.ledger), 0);
	wplat_ledger_start(&books.ledger, 100);
	wplat_ledger_stop(&books.ledger, 300);
	toggle(&books, 0, 400);
	settle(&books, 1, 500);
	assert_int_equal(cut(&books, 600), 3);
	assert_int_equal(books.cut[0] + books.cut[1], 0);
	assert_int_equal(books.cut[2], 200);
	assert_int_equal(books.ledger.began, 100);
	assert_int_equal(wplat_ledger_until(&books.ledger), 300);
	assert_charge(collect(&books, 0), 100, 200);
	assert_charge(collect(&books, 1), 100, 200);
}

static void a_cut_divides_a_running_tab_but_not_its_carry(void **state)
{
	struct books books;

	books_init(&books);
	wplat_ledger_start(&books.ledger, 0);
	toggle(&books, 0, 0);
	toggle(&books, 1, 0);
	toggle(&books, 1, 100);
	assert_int_equal(cut(&books, 130), 3);
	settle(&books, 0, 137);
	assert_charge(collect(&books, 0), 80, 130);
	assert_charge(take(&books.tabs[0].carry), 87, 137);
	assert_int_equal(cut(&books, 150), 2);
	assert_int_equal(books.cut[1], 20);
	settle(&books, 0, 160);
	assert_charge(collect(&books, 0), 20, 20);
	assert_charge(take(&books.tabs[0].carry), 23, 23);
}

static void fractions_of_a_nanosecond_are_kept(void **state)
{
	struct books books;
	__u64 wall = 0;

	books_init(&books);
	wplat_ledger_start(&books.ledger, 0);
	for (int thread = 0; thread < 4; thread++)
		toggle(&books, thread, 0);
	for (__u64 now = 1; now <= 400; now++) {
		settle(&books, 0, now);
		wall += take(&books.tabs[0].carry).wall;
	}
	assert_int_equal(wall, 100);
}

static void a_clock_that_steps_back_makes_no_time(void **state)
{
	struct books books;

	books_init(&books);
	wplat_ledger_start(&books.ledger, 0);
	toggle(&books, 0, 0);
	hand_over(&books, 0, 1, 105);
	toggle(&books, 1, 100);
	assert_charge(take(&books.tabs[1].carry), 0, 0);
	toggle(&books, 1, 90);
	toggle(&books, 1, 120);
	assert_int_equal(cut(&books, 110), 2);
	assert_int_equal(books.cut[0], 0);
	assert_int_equal(books.cut[1], 120);
	assert_charge(collect(&books, 0), 105, 105);
	assert_charge(collect(&books, 1), 15, 15);
}

static void a_read_that_meets_a_writer_fails(void **state)
{
	struct wplat_reading reading;
	__u32 before, during;
	struct books books;

	books_init(&books);
	before = wplat_ledger_read_begin(&books.ledger);
	wplat_ledger_write_begin(&books.ledger);
	during = wplat_ledger_read_begin(&books.ledger);
	assert_false(wplat_ledger_read(&books.ledger, before, 1, &reading));
	assert_false(wplat_ledger_read(&books.ledger, during, 1, &reading));
	wplat_ledger_write_end(&books.ledger);
	assert_false(wplat_ledger_read(&books.ledger, before, 1, &reading));
	assert_false(wplat_ledger_read(&books.ledger, during, 1, &reading));
	assert_int_equal(settle(&books, 0, 1).running, 0);
}

#define THREADS 6
#define TICK 60ULL /* every count of threads divides it, so the model is exact */

/* The model pays each running thread its part of each tick. */
struct model {
	__u64 now;
	__u64 levels[THREADS + 1];
	struct charge owed[THREADS];
};

static void pass_time(struct model *model, const struct books *books, __u64 dt)
{
	int running = 0;

	for (int thread = 0; thread < THREADS; thread++)
		running += books->running[thread];
	for (int thread = 0; running && thread < THREADS; thread++) {
		model->owed[thread].wall += books->running[thread] * dt / running;
		model->owed[thread].cpu += books->running[thread] * dt;
	}
	model->levels[running] += dt;
	model->now += dt;
}

static void act_at_random(struct model *model, struct books *books, unsigned short *seed, int times)
{
	while (times--) {
		int one = (int)(nrand48(seed) % THREADS), other = (int)(nrand48(seed) % THREADS);

		pass_time(model, books, nrand48(seed) % 50 * TICK);
		if (!books->running[one] || nrand48(seed) % 2)
			toggle(books, one, model->now);
		else if (books->running[other])
			settle(books, one, model->now);
		else
			hand_over(books, one, other, model->now);
	}
}

/* Threads go on switching between a cut and the settling, as they do in the kernel. */
static void check_an_epoch(struct model *model, struct books *books, unsigned short *seed)
{
	struct model closed;
	__u32 count;

	act_at_random(model, books, seed, (int)(nrand48(seed) % 30));
	count = cut(books, model->now);
	closed = *model;
	*model = (struct model){ .now = closed.now };
	act_at_random(model, books, seed, (int)(nrand48(seed) % 5));
	for (__u32 k = 0; k <= THREADS; k++)
		assert_int_equal(k < count ? books->cut[k] : 0, closed.levels[k]);
	for (int thread = 0; thread < THREADS; thread++) {
		if (books->running[thread])
			settle(books, thread, model->now);
		assert_charge(collect(books, thread), closed.owed[thread].wall,
			      closed.owed[thread].cpu);
	}
}

/* Each run starts just before the integrals, the epoch and the sequence count wrap. */
static void random_schedules_match_the_model(void **state)
{
	for (unsigned short run = 0; run < 200; run++) {
		unsigned short seed[3] = { 0, run, 0 };
		struct model model = { .now = SECOND };
		struct books books;

		books_init(&books);
		books.ledger.total = (struct wplat_times){ -1000 * TICK, -100000 * TICK };
		books.ledger.epoch = -(run % 8U);
		books.ledger.seq = -64U;
		wplat_ledger_start(&books.ledger, model.now);
		for (int epoch = 0; epoch < 20; epoch++)
			check_an_epoch(&model, &books, seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nine_serial_seconds_and_one_on_128_threads),
		cmocka_unit_test(no_time_passes_before_the_start_or_after_the_stop),
		cmocka_unit_test(a_cut_divides_a_running_tab_but_not_its_carry),
		cmocka_unit_test(fractions_of_a_nanosecond_are_kept),
		cmocka_unit_test(a_clock_that_steps_back_makes_no_time),
		cmocka_unit_test(a_read_that_meets_a_writer_fails),
		cmocka_unit_test(random_schedules_match_the_model),
	};

	return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
