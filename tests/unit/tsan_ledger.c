// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads stand for CPUs that switch and sample, while the main thread ends epochs and
 * collects. Each reading of the clock is a tick of its own, noted with what happened at it, and
 * the model then replays the ticks one by one.
 */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <wplat/ledger.h>

#include <cmocka.h>

#define CPUS 4
#define TASKS 3 /* for each CPU */
#define IDLE (-1)
#define TICK 12ULL /* every count of CPUs divides it, so the model is exact */
#define EPOCHS 300
#define ACTIONS 100 /* at most, for each CPU in each epoch */
#define MAX_TICKS (1 << 22)

struct tick {
	enum {
		NOTHING,
		SWITCH,
		END_EPOCH
	} kind;
	int cpu;
	int task;
	__u32 running; /* as the ledger gave it */
};

struct epoch {
	__u64 levels[CPUS + 1];
	__u64 wall[CPUS][TASKS];
	__u64 cpu[CPUS][TASKS];
};

static struct cpu {
	pthread_t thread;
	unsigned short seed[3];
	int curr;
	struct wplat_accumulator accs[TASKS];
	__u64 sampled[TASKS];
	__u64 retries;
	__u64 hand_overs;
	int answered; /* the latest call that it has settled for */
} cpus[CPUS];

static struct wplat_ledger ledger;
static __u64 levels[CPUS + 1];
static struct tick ticks[MAX_TICKS];
static struct epoch collected[EPOCHS];
static __u64 clock_ticks;
static int calls; /* stands for the interrupt that has every CPU settle */

/* Relaxed, so that it hides no missing barrier from ThreadSanitizer. */
static __u64 read_clock(void)
{
	__u64 tick = __atomic_add_fetch(&clock_ticks, 1, __ATOMIC_RELAXED);

	assert(tick < MAX_TICKS);
	return tick;
}

/* With few real cores, threads would hardly ever meet in the places that matter. */
static void maybe_yield(struct cpu *cpu)
{
	if (!(nrand48(cpu->seed) % 32))
		sched_yield();
}

static __u64 transition(struct cpu *cpu, int change, struct wplat_reading *reading)
{
	__u64 tick;

	wplat_ledger_write_begin(&ledger);
	tick = read_clock();
	maybe_yield(cpu);
	wplat_ledger_transition(&ledger, tick * TICK, change, reading);
	wplat_ledger_write_end(&ledger);
	return tick;
}

static __u64 look(struct cpu *cpu, struct wplat_reading *reading)
{
	for (int tries = 0; tries < 4; tries++) {
		__u32 seq = wplat_ledger_read_begin(&ledger);
		__u64 tick;

		maybe_yield(cpu);
		tick = read_clock();
		if (wplat_ledger_read(&ledger, seq, tick * TICK, reading))
			return tick;
		cpu->retries++;
	}
	return transition(cpu, 0, reading);
}

/* The module's short way from one task to another. Returns false if that was not open. */
static bool hand_over(struct cpu *cpu, int task)
{
	__u32 seq = wplat_ledger_read_begin(&ledger), running = wplat_acquire(&ledger.running);
	__u64 tick;

	maybe_yield(cpu);
	tick = read_clock();
	if (!wplat_ledger_hand_over(&ledger, seq, tick * TICK, &cpu->accs[cpu->curr],
				    &cpu->accs[task]))
		return false;
	cpu->curr = task;
	cpu->hand_overs++;
	ticks[tick] = (struct tick){ SWITCH, (int)(cpu - cpus), task, running };
	return true;
}

static void switch_to(struct cpu *cpu, int task)
{
	int change = (task != IDLE) - (cpu->curr != IDLE);
	struct wplat_reading reading;
	__u64 tick = change ? transition(cpu, change, &reading) : look(cpu, &reading);

	maybe_yield(cpu);
	if (cpu->curr != IDLE)
		wplat_accumulator_settle(&cpu->accs[cpu->curr], &ledger, &reading);
	if (task != IDLE)
		wplat_accumulator_open(&cpu->accs[task], &reading);
	cpu->curr = task;
	ticks[tick] = (struct tick){ SWITCH, (int)(cpu - cpus), task, reading.running };
}

static void sample(struct cpu *cpu, int task)
{
	__u64 wall, time;

	wplat_times_take(&cpu->accs[task].carry, &wall, &time);
	cpu->sampled[task] += wall;
}

static void act(struct cpu *cpu)
{
	int task = (int)(nrand48(cpu->seed) % (TASKS + 2));

	if (task >= TASKS || cpu->curr == IDLE || !hand_over(cpu, task))
		switch_to(cpu, task < TASKS ? task : IDLE);
	if (cpu->curr != IDLE && nrand48(cpu->seed) % 2)
		sample(cpu, cpu->curr);
}

/* A CPU may act before and after an epoch ends, but settles before the next one does. */
static void *run_cpu(void *argument)
{
	struct cpu *cpu = argument;

	for (int call = 1; call <= EPOCHS; call++) {
		for (int actions = 0; wplat_acquire(&calls) < call; actions++) {
			if (actions < ACTIONS)
				act(cpu);
			else
				sched_yield();
		}
		switch_to(cpu, cpu->curr);
		wplat_release(&cpu->answered, call);
	}
	return NULL;
}

static void checkpoint(int number)
{
	struct epoch *epoch = &collected[number];
	__u64 tick = __atomic_load_n(&clock_ticks, __ATOMIC_RELAXED);

	/* Far fewer ticks than the CPUs may take, so that they are still at work. */
	for (int i = 0; i < 100 && __atomic_load_n(&clock_ticks, __ATOMIC_RELAXED) < tick + 50; i++)
		sched_yield();
	wplat_ledger_write_begin(&ledger);
	tick = read_clock();
	if (number == EPOCHS - 1)
		wplat_ledger_stop(&ledger, tick * TICK);
	wplat_ledger_advance(&ledger, tick * TICK);
	wplat_ledger_end_epoch(&ledger, epoch->levels);
	wplat_ledger_write_end(&ledger);
	ticks[tick].kind = END_EPOCH;
	sched_yield();
	wplat_release(&calls, number + 1);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		while (wplat_acquire(&cpus[cpu].answered) <= number)
			sched_yield();
		for (int task = 0; task < TASKS; task++)
			wplat_times_take(
				&cpus[cpu].accs[task].pending[wplat_ledger_closed(&ledger)],
				&epoch->wall[cpu][task], &epoch->cpu[cpu][task]);
	}
}

static __u32 count_running(const int *curr)
{
	__u32 running = 0;

	for (int cpu = 0; cpu < CPUS; cpu++)
		running += curr[cpu] != IDLE;
	return running;
}

static void replay(void)
{
	int curr[CPUS] = { [0 ... CPUS - 1] = IDLE }, number = 0;
	struct epoch model = { 0 };

	for (const struct tick *tick = ticks + 1; number < EPOCHS; tick++) {
		__u32 running = count_running(curr);

		model.levels[running] += TICK;
		for (int cpu = 0; running && cpu < CPUS; cpu++) {
			if (curr[cpu] == IDLE)
				continue;
			model.wall[cpu][curr[cpu]] += TICK / running;
			model.cpu[cpu][curr[cpu]] += TICK;
		}
		if (tick->kind == SWITCH) {
			curr[tick->cpu] = tick->task;
			assert_int_equal(tick->running, count_running(curr));
		} else if (tick->kind == END_EPOCH) {
			assert_memory_equal(&collected[number++], &model, sizeof(model));
			model = (struct epoch){ 0 };
		}
	}
}

static void check_samples(struct cpu *cpu, int task)
{
	__u64 wall = 0;

	for (int number = 0; number < EPOCHS; number++)
		wall += collected[number].wall[cpu - cpus][task];
	sample(cpu, task);
	assert_true(wall > 0);
	assert_int_equal(cpu->sampled[task], wall);
}

static void every_epoch_matches_the_model(void **state)
{
	__u64 retries = 0, hand_overs = 0;

	wplat_ledger_init(&ledger, levels, CPUS);
	wplat_ledger_start(&ledger, 0);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		cpus[cpu].seed[1] = cpu;
		cpus[cpu].curr = IDLE;
		assert_int_equal(pthread_create(&cpus[cpu].thread, NULL, run_cpu, &cpus[cpu]), 0);
	}
	for (int number = 0; number < EPOCHS; number++)
		checkpoint(number);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		assert_int_equal(pthread_join(cpus[cpu].thread, NULL), 0);
		for (int task = 0; task < TASKS; task++)
			check_samples(&cpus[cpu], task);
		retries += cpus[cpu].retries;
		hand_overs += cpus[cpu].hand_overs;
	}
	replay();
	assert_true(retries > 0);
	assert_true(hand_overs > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_epoch_matches_the_model),
	};

	return cmocka_run_group_tests_name("ledger with threads", tests, NULL, NULL);
}
