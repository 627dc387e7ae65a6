// SPDX-License-Identifier: GPL-2.0-only
/*
 * contend: times the module's ledger on real threads, one on each CPU, and a model of its tables on
 * one thread. Prints JSON.
 */
#define WPLAT_SPIN
#include <err.h>
#include <stdio.h>
#include <wplat/combiner.h>

#include "util/base.h"

#define MAX_CPUS 512
#define LINE 64
#define ROUNDS 2000000

/* Laid out as the module's scope is. */
static struct shared {
	struct wplat_ledger ledger;
	struct wplat_combiner combiners[MAX_CPUS / WPLAT_COMBINER_CPUS];
	u64 levels[MAX_CPUS + 1];
} shared;

/*
 * The module's tables compile only in the kernel. This has a field for each line of theirs that a
 * birth or a death writes, as the static assertions in kmod/ lay them out.
 */
static struct tables {
	wplat_own_line wplat_lock_t lock;
	wplat_own_line u64 dead_threads; /* and their pool */
	wplat_own_line u64 free_accounts;
	wplat_own_line u64 closed_accounts;
	wplat_own_line u64 accounts_in_scope;
	wplat_own_line u64 old_bucket;
	wplat_own_line u64 new_bucket;
	/* These belong to one thread, but were last used by another, on some other CPU. */
	wplat_own_line u8 entry[3 * LINE];
	wplat_own_line u8 account[6 * LINE];
} tables;

static wplat_own_line u64 baton;

static struct cpu {
	wplat_own_line struct wplat_request request;
	pthread_t thread;
	int place;
} cpus[MAX_CPUS];

static void transition(struct cpu *cpu, int change)
{
	struct wplat_combiner *combiner = &shared.combiners[cpu->place / WPLAT_COMBINER_CPUS];
	struct wplat_reading reading;

	wplat_combiner_transition(combiner, &shared.ledger, clock_now, change, &cpu->request,
				  &reading);
}

static int lines_changed(const void *before, const void *after, size_t size)
{
	int lines = 0;

	for (size_t at = 0; at < size; at += LINE)
		lines += memcmp((const char *)before + at, (const char *)after + at, LINE) != 0;
	return lines;
}

/* With another thread running meanwhile, as there is whenever lines are fought over. */
static int lines_written(int change)
{
	static struct shared before;
	int lines;

	transition(cpus, 2);
	memcpy(&before, &shared, sizeof(shared));
	transition(cpus, change);
	lines = lines_changed(&before, &shared, sizeof(shared));
	transition(cpus, -2 - change);
	return lines;
}

/* The fork reuses a dead thread's entry, and opens an account. */
static void birth(void)
{
	wplat_lock(&tables.lock);
	(void)wplat_exchange(&tables.dead_threads, tables.dead_threads - 1);
	tables.old_bucket--;
	tables.new_bucket++;
	tables.free_accounts--;
	tables.accounts_in_scope++;
	memset(tables.entry, tables.entry[0] + 1, sizeof(tables.entry));
	memset(tables.account, tables.account[0] + 1, sizeof(tables.account));
	wplat_unlock(&tables.lock);
}

/* The last switch. The thread's own lines are on its CPU by then. */
static void death(void)
{
	__atomic_add_fetch(&tables.closed_accounts, 1, __ATOMIC_SEQ_CST);
	__atomic_add_fetch(&tables.dead_threads, 1, __ATOMIC_SEQ_CST);
}

/* A checkpoint frees the account: its state and its link are in its last line. */
static void collection(void)
{
	wplat_lock(&tables.lock);
	tables.account[sizeof(tables.account) - 1]++;
	tables.accounts_in_scope--;
	tables.free_accounts++;
	wplat_unlock(&tables.lock);
}

/* Not counting the lock's, which is left as it was found. */
static int table_lines_written(void (*event)(void))
{
	static struct tables before;

	memcpy(&before, &tables, sizeof(tables));
	event();
	return lines_changed(&before, &tables, sizeof(tables));
}

static void *live_and_die(void *cpu)
{
	for (int round = 0; round < ROUNDS; round++) {
		birth();
		death();
		collection();
	}
	return NULL;
}

static void *come_and_go(void *cpu)
{
	for (int round = 0; round < ROUNDS; round++)
		transition(cpu, round % 2 ? -1 : 1);
	return NULL;
}

/* Two threads take turns, and each turn moves the line twice: to be read, and to be written. */
static void *pass_baton(void *argument)
{
	const struct cpu *cpu = argument;

	for (u64 turn = cpu->place; turn < ROUNDS; turn += 2) {
		while (wplat_acquire(&baton) != turn)
			continue;
		wplat_release(&baton, turn + 1);
	}
	return NULL;
}

/* Returns the nanoseconds for each round. */
static double run(void *(*work)(void *), int count, const cpu_set_t *allowed)
{
	u64 began = clock_now();

	for (int place = 0, number = 0; place < count; place++, number++) {
		pthread_attr_t attr;
		cpu_set_t one;

		while (!CPU_ISSET(number, allowed))
			number++;
		CPU_ZERO(&one);
		CPU_SET(number, &one);
		pthread_attr_init(&attr);
		pthread_attr_setaffinity_np(&attr, sizeof(one), &one);
		cpus[place].place = place;
		if (pthread_create(&cpus[place].thread, &attr, work, &cpus[place]))
			errx(1, "cannot start a thread");
		pthread_attr_destroy(&attr);
	}
	for (int place = 0; place < count; place++)
		pthread_join(cpus[place].thread, NULL);
	return (double)(clock_now() - began) / ROUNDS;
}

int main(void)
{
	cpu_set_t allowed;
	int count;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	count = MIN(CPU_COUNT(&allowed), MAX_CPUS);
	if (count < 2)
		errx(1, "contention takes two CPUs");
	wplat_ledger_init(&shared.ledger, shared.levels, MAX_CPUS);
	wplat_ledger_start(&shared.ledger, clock_now());
	wplat_lock_init(&tables.lock);
	printf("{\"threads\": %d, \"group\": %d", count, WPLAT_COMBINER_CPUS);
	printf(", \"lines_in_handover\": %d", lines_written(0));
	printf(", \"lines_in_transition\": %d", lines_written(-1));
	printf(", \"lines_in_birth\": %d", table_lines_written(birth));
	printf(", \"lines_in_death\": %d", table_lines_written(death));
	printf(", \"lines_in_collection\": %d", table_lines_written(collection));
	printf(", \"life_ns\": %f", run(live_and_die, 1, &allowed));
	printf(", \"alone_ns\": %f", run(come_and_go, 1, &allowed));
	printf(", \"contended_ns\": %f", run(come_and_go, count, &allowed) / count);
	printf(", \"transfer_ns\": %f}\n", run(pass_baton, 2, &allowed) / 2);
	return shared.ledger.running != 0;
}
