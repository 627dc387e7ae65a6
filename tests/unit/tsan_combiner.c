// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads stand for CPUs that come and go through two combiners. Each reading of the clock is a
 * tick of its own, and the model adds up what the CPUs were told about each.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <wplat/combiner.h>

#include <cmocka.h>

#define CPUS 6
#define GROUP 3
#define TICK 60ULL	 /* every count of CPUs divides it, so the model is exact */
#define TRANSITIONS 3000 /* for each CPU */
#define MAX_TICKS (4 * CPUS * TRANSITIONS)

static struct cpu {
	pthread_t thread;
	struct wplat_request request;
	struct wplat_accumulator acc;
	struct transition {
		int change;
		struct wplat_reading reading;
	} transitions[TRANSITIONS];
} cpus[CPUS];

static struct wplat_ledger ledger;
static struct wplat_combiner combiners[CPUS / GROUP];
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
	struct wplat_combiner *combiner = &combiners[(cpu - cpus) / GROUP];
	bool running = false;

	seed[1] = cpu - cpus;
	for (struct transition *transition = cpu->transitions;
	     transition < cpu->transitions + TRANSITIONS; transition++) {
		bool last = transition == cpu->transitions + TRANSITIONS - 1;

		transition->change = (!last && nrand48(seed) % 3 == 0) - running;
		wplat_combiner_transition(combiner, &ledger, read_clock, transition->change,
					  &cpu->request, &transition->reading);
		if (running)
			wplat_accumulator_settle(&cpu->acc, &ledger, &transition->reading);
		else
			wplat_accumulator_open(&cpu->acc, &transition->reading);
		running += transition->change;
	}
	return NULL;
}

static struct model {
	int changes[MAX_TICKS];
	int transitions[MAX_TICKS];
	__u32 running[MAX_TICKS]; /* from that tick on */
	__u64 wall[MAX_TICKS];	  /* up to it */
	__u64 levels[CPUS + 1];
	__u64 idle_before_last;
	int shared_ticks;
} model;

static void make_model(void)
{
	for (const struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++) {
		for (const struct transition *transition = cpu->transitions;
		     transition < cpu->transitions + TRANSITIONS; transition++) {
			model.changes[transition->reading.now / TICK] += transition->change;
			model.shared_ticks +=
				++model.transitions[transition->reading.now / TICK] == 2;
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

	for (const struct transition *transition = cpu->transitions;
	     transition < cpu->transitions + TRANSITIONS; transition++) {
		assert_int_equal(transition->reading.running,
				 model.running[transition->reading.now / TICK]);
		assert_true(transition->change > 0 || !transition->reading.gap);
		wall -= transition->change * model.wall[transition->reading.now / TICK];
		gaps += transition->reading.gap;
	}
	assert_int_equal(cpu->acc.carry.wall, wall << WPLAT_WALL_SHIFT);
	return gaps;
}

static void combined_transitions_stay_exact(void **state)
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
		cmocka_unit_test(combined_transitions_stay_exact),
	};

	return cmocka_run_group_tests_name("combiners with threads", tests, NULL, NULL);
}
