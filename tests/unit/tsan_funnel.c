// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads stand for CPUs that come and go through two funnels. Each reading of the clock is a tick
 * of its own, and the model adds up what the CPUs were told about each.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <wplat/funnel.h>

#include <cmocka.h>

#define CPUS 6
#define GROUP 3
#define TICK 60ULL /* every count of CPUs divides it, so the model is exact */
#define STEPS 3000 /* for each CPU */
#define MAX_TICKS (4 * CPUS * STEPS)

static struct cpu {
	pthread_t thread;
	struct wplat_errand errand;
	struct wplat_tab tab;
	struct step {
		int change;
		struct wplat_reading reading;
	} steps[STEPS];
} cpus[CPUS];

static struct wplat_ledger ledger;
static struct wplat_funnel funnels[CPUS / GROUP];
static __u64 levels[CPUS + 1];
static __u64 clock_ticks;
static __thread unsigned short seed[3];

/* It is read while the ledger is held, so giving way here makes the others pile up. */
static __u64 read_clock(void)
{
	if (!(nrand48(seed) % 8))
		sched_yield();
	return __atomic_add_fetch(&clock_ticks, 1, __ATOMIC_RELAXED) * TICK;
}

static void *run_cpu(void *argument)
{
	struct cpu *cpu = argument;
	struct wplat_funnel *funnel = &funnels[(cpu - cpus) / GROUP];
	bool running = false;

	seed[1] = cpu - cpus;
	for (struct step *step = cpu->steps; step < cpu->steps + STEPS; step++) {
		bool last = step == cpu->steps + STEPS - 1;

		step->change = (!last && nrand48(seed) % 3 == 0) - running;
		wplat_funnel_step(funnel, &ledger, read_clock, step->change, &cpu->errand,
				  &step->reading);
		if (running)
			wplat_tab_settle(&cpu->tab, &ledger, &step->reading);
		else
			wplat_tab_open(&cpu->tab, &step->reading);
		running += step->change;
	}
	return NULL;
}

static struct model {
	int changes[MAX_TICKS];
	int steps[MAX_TICKS];
	__u32 running[MAX_TICKS]; /* from that tick on */
	__u64 wall[MAX_TICKS];	  /* up to it */
	__u64 levels[CPUS + 1];
	__u64 idle_before_last;
	int shared_ticks;
} model;

static void make_model(void)
{
	for (const struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++) {
		for (const struct step *step = cpu->steps; step < cpu->steps + STEPS; step++) {
			model.changes[step->reading.now / TICK] += step->change;
			model.shared_ticks += ++model.steps[step->reading.now / TICK] == 2;
		}
	}
	for (__u64 tick = 1; tick <= clock_ticks; tick++) {
		__u32 before = model.running[tick - 1];

		model.running[tick] = before + model.changes[tick];
		model.wall[tick] = model.wall[tick - 1] + (before ? TICK / before : 0);
		model.levels[before] += TICK;
		if (model.running[tick])
			model.idle_before_last = model.levels[0];
	}
}

/* Returns the gaps that it ended. */
static __u64 check_cpu(const struct cpu *cpu)
{
	__u64 wall = 0, gaps = 0;

	for (const struct step *step = cpu->steps; step < cpu->steps + STEPS; step++) {
		assert_int_equal(step->reading.running, model.running[step->reading.now / TICK]);
		assert_true(step->change > 0 || !step->reading.gap);
		wall -= step->change * model.wall[step->reading.now / TICK];
		gaps += step->reading.gap;
	}
	assert_int_equal(cpu->tab.carry.wall, wall << WPLAT_WALL_SHIFT);
	return gaps;
}

static void steps_that_are_carried_together_stay_exact(void **state)
{
	__u64 gaps = 0;

	wplat_ledger_init(&ledger, levels, CPUS);
	wplat_ledger_start(&ledger, 0);
	for (struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++)
		assert_int_equal(pthread_create(&cpu->thread, NULL, run_cpu, cpu), 0);
	for (struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++)
		assert_int_equal(pthread_join(cpu->thread, NULL), 0);
	wplat_ledger_advance(&ledger, clock_ticks * TICK);
	make_model();
	for (const struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++)
		gaps += check_cpu(cpu);
	assert_memory_equal(levels, model.levels, sizeof(levels));
	assert_int_equal(gaps, model.idle_before_last);
	assert_true(model.shared_ticks > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_that_are_carried_together_stay_exact),
	};

	return cmocka_run_group_tests_name("funnels with threads", tests, NULL, NULL);
}
