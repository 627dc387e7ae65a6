// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls request() and prints a line for each call: its thread, its length as timed from inside and
 * from outside, its CPU time, and how long it asked to sleep.
 *
 *   timed_calls mixed THREADS CALLS   most calls spin, and some sleep
 *   timed_calls family CALLS          the same in a thread, a child, and a program that it runs
 *   timed_calls flood CALLS           calls of empty()
 *   timed_calls locked SECONDS        short calls, of which a few wait for a lock's holder
 *   timed_calls endless               one call that never ends, and others until it is killed
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

/* Tests look for these functions among the global symbols, and no other file calls them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

struct call {
	long spin_ns;
	long sleep_ns;
	int locks;
	long length;
	long outer_length;
	long cpu;
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static long nr_calls;
static long deadline;

static long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(long ns)
{
	for (long end = now(CLOCK_MONOTONIC) + ns; now(CLOCK_MONOTONIC) < end;)
		for (volatile int i = 0; i < 200; i++)
			;
}

static void pause_for(long ns)
{
	nanosleep(&(struct timespec){ ns / 1000000000, ns % 1000000000 }, NULL);
}

KEEP void request(struct call *call)
{
	long began = now(CLOCK_MONOTONIC), cpu = now(CLOCK_THREAD_CPUTIME_ID);

	spin(call->spin_ns);
	if (call->sleep_ns)
		pause_for(call->sleep_ns);
	if (call->locks) {
		pthread_mutex_lock(&table_lock);
		pthread_mutex_unlock(&table_lock);
	}
	call->cpu = now(CLOCK_THREAD_CPUTIME_ID) - cpu;
	call->length = now(CLOCK_MONOTONIC) - began;
}

KEEP void empty(void)
{
}

static void make_call(struct call *call)
{
	long began = now(CLOCK_MONOTONIC);

	request(call);
	call->outer_length = now(CLOCK_MONOTONIC) - began;
}

static void print_call(const struct call *call)
{
	printf("%d %ld %ld %ld %ld\n", gettid(), call->length, call->outer_length, call->cpu,
	       call->sleep_ns);
}

static void *make_calls(void *unused)
{
	struct call *calls = calloc(nr_calls, sizeof(*calls));

	for (long i = 0; i < nr_calls; i++) {
		calls[i].spin_ns = 20000 + i * 7919 % 200 * 1000;
		calls[i].sleep_ns = i % 25 == 24 ? 2000000 : 0;
		make_call(&calls[i]);
	}
	for (long i = 0; i < nr_calls; i++)
		print_call(&calls[i]);
	fflush(stdout);
	free(calls);
	return unused;
}

static void in_threads(int count, void *(*function)(void *))
{
	pthread_t threads[count];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, function, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static int family(char **argv)
{
	int status = 1;
	pid_t child;

	in_threads(1, make_calls);
	child = fork();
	if (!child) {
		make_calls(NULL);
		execl(argv[0], argv[0], "mixed", "1", argv[2], NULL);
		_exit(1);
	}
	return child < 0 || waitpid(child, &status, 0) < 0 || status;
}

KEEP void rebuild_table(void)
{
	spin(15000000);
	pause_for(15000000);
	asm volatile("");
}

KEEP void housekeeping(void)
{
	spin(20000000);
	asm volatile("");
}

static void *hold_at_times(void *unused)
{
	pthread_setname_np(pthread_self(), "holder");
	while (now(CLOCK_MONOTONIC) < deadline) {
		pause_for(200000000);
		housekeeping();
		pthread_mutex_lock(&table_lock);
		rebuild_table();
		pthread_mutex_unlock(&table_lock);
	}
	return unused;
}

static void *serve(void *unused)
{
	for (long i = 0; now(CLOCK_MONOTONIC) < deadline; i++) {
		struct call call = { .spin_ns = 20000 + i * 7919 % 80 * 1000, .locks = 1 };

		make_call(&call);
		print_call(&call);
		if (i % 2)
			pause_for(100000);
	}
	return unused;
}

static void *never_return(void *unused)
{
	request(&(struct call){ .sleep_ns = 3600 * 1000000000L });
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t other;

	nr_calls = strtol(argv[argc - 1], NULL, 10);
	if (!strcmp(argv[1], "family"))
		return family(argv);
	if (!strcmp(argv[1], "mixed")) {
		in_threads(strtol(argv[2], NULL, 10), make_calls);
	} else if (!strcmp(argv[1], "flood")) {
		for (long i = 0; i < nr_calls; i++)
			empty();
	} else if (!strcmp(argv[1], "locked")) {
		deadline = now(CLOCK_MONOTONIC) + (long)(strtod(argv[2], NULL) * 1e9);
		pthread_create(&other, NULL, hold_at_times, NULL);
		in_threads(2, serve);
		pthread_join(other, NULL);
	} else {
		pthread_create(&other, NULL, never_return, NULL);
		dprintf(1, "ready\n");
		for (;;)
			request(&(struct call){ .sleep_ns = 1000000 });
	}
	return 0;
}
