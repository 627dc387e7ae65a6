// SPDX-License-Identifier: GPL-2.0-only
/* contend: times the module's ledger on real threads, one on each CPU, and prints JSON. */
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

/* With another thread running meanwhile, as there is whenever lines are fought over. */
static int lines_written(int change)
{
	static struct shared before;
	int lines = 0;

	transition(cpus, 2);
	memcpy(&before, &shared, sizeof(shared));
	transition(cpus, change);
	for (size_t at = 0; at < sizeof(shared); at += LINE)
		lines += memcmp((char *)&before + at, (char *)&shared + at, LINE) != 0;
	transition(cpus, -2 - change);
	return lines;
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
	printf("{\"threads\": %d, \"group\": %d", count, WPLAT_COMBINER_CPUS);
	printf(", \"lines_in_handover\": %d", lines_written(0));
	printf(", \"lines_in_transition\": %d", lines_written(-1));
	printf(", \"alone_ns\": %f", run(come_and_go, 1, &allowed));
	printf(", \"contended_ns\": %f", run(come_and_go, count, &allowed) / count);
	printf(", \"transfer_ns\": %f}\n", run(pass_baton, 2, &allowed) / 2);
	return shared.ledger.running != 0;
}
