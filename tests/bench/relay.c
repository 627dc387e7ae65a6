// SPDX-License-Identifier: GPL-2.0-only
/*
 * relay processes|threads COUNT HOPS: passes a byte around a ring of pipes, and prints the
 * nanoseconds for each hop. On one CPU, a hop is one wake-up and one switch.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static struct runner {
	int from;
	int to;
} * runners;

static void pass(const struct runner *runner)
{
	char byte = 0;

	if (write(runner->to, &byte, 1) != 1)
		err(1, "write");
}

static void receive(const struct runner *runner)
{
	char byte;

	if (read(runner->from, &byte, 1) != 1)
		err(1, "read");
}

static void *run(void *runner)
{
	for (;;) {
		receive(runner);
		pass(runner);
	}
	return NULL;
}

static void start_process(struct runner *runner)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child && !prctl(PR_SET_PDEATHSIG, SIGKILL))
		run(runner);
}

static void start_thread(struct runner *runner)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 64 << 10);
	pthread_attr_setguardsize(&attr, 0);
	if (pthread_create(&thread, &attr, run, runner))
		errx(1, "cannot start a thread");
}

static double run_laps(long laps)
{
	struct timespec began, ended;

	clock_gettime(CLOCK_MONOTONIC, &began);
	while (laps--) {
		pass(runners);
		receive(runners);
	}
	clock_gettime(CLOCK_MONOTONIC, &ended);
	return (double)(ended.tv_sec - began.tv_sec) * 1e9 +
	       (double)(ended.tv_nsec - began.tv_nsec);
}

int main(int argc, char **argv)
{
	long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0, laps;

	if (count < 2)
		errx(2, "usage: relay processes|threads COUNT HOPS");
	laps = strtol(argv[3], NULL, 10) / count;
	runners = calloc(count, sizeof(*runners));
	for (long i = 0; i < count; i++) {
		int ends[2];

		if (pipe(ends))
			err(1, "pipe");
		runners[i].to = ends[1];
		runners[(i + 1) % count].from = ends[0];
	}
	for (long i = 1; i < count; i++)
		(strcmp(argv[1], "threads") ? start_process : start_thread)(&runners[i]);
	/* The first laps pay for page faults and for a profiler's first sight of each thread. */
	run_laps(2 + laps / 2);
	printf("%.1f\n", run_laps(laps) / (double)(laps * count));
	return 0;
}
