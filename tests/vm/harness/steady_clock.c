// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into the QEMU of a steady guest. While all of the guest's CPUs are idle, its clock follows
 * QEMU's monotonic one, so its timers would be late whenever the host kept QEMU waiting. This clock
 * leaves such waits out: it runs for as long as QEMU asked to sleep, and hardly at all otherwise.
 */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

#define SECOND 1000000000L
/* A late answer to a request for I/O cannot be told from a sleep, and costs up to this much. */
#define LONGEST_SLEEP_NS 20000000L
/* From one reading to the next, beyond any sleep. */
#define LONGEST_STEP_NS 200000L

#define REAL(function) ((typeof(&function))dlsym(RTLD_NEXT, #function))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long latest_ns, sleep_end_ns, left_out_ns;

static long to_ns(const struct timespec *time)
{
	return time->tv_sec * SECOND + time->tv_nsec;
}

static struct timespec from_ns(long ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static int real_clock(clockid_t clock, struct timespec *time)
{
	static typeof(&clock_gettime) real;

	if (!real)
		real = REAL(clock_gettime);
	return real(clock, time);
}

/* With the lock held. */
static long advance(void)
{
	long limit = (latest_ns > sleep_end_ns ? latest_ns : sleep_end_ns) + LONGEST_STEP_NS;
	struct timespec time;

	real_clock(CLOCK_MONOTONIC, &time);
	if (latest_ns && to_ns(&time) - left_out_ns > limit)
		left_out_ns = to_ns(&time) - limit;
	latest_ns = to_ns(&time) - left_out_ns;
	return latest_ns;
}

static void allow_sleep(long ns)
{
	pthread_mutex_lock(&lock);
	sleep_end_ns = advance() + ns;
	pthread_mutex_unlock(&lock);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	if (clock_id != CLOCK_MONOTONIC)
		return real_clock(clock_id, tp);
	pthread_mutex_lock(&lock);
	*tp = from_ns(advance());
	pthread_mutex_unlock(&lock);
	return 0;
}

/*
 * QEMU's main loop sleeps here. Ending that early has a second use: QEMU 7.2 can miss that every CPU
 * is idle, and the guest's clock then stands still until the loop goes round again.
 */
int ppoll(struct pollfd *fds, nfds_t nfds, const struct timespec *timeout, const sigset_t *ss)
{
	static typeof(&ppoll) real;
	long ns = timeout && to_ns(timeout) < LONGEST_SLEEP_NS ? to_ns(timeout) : LONGEST_SLEEP_NS;
	struct timespec shorter = from_ns(ns);
	int result;

	if (!real)
		real = REAL(ppoll);
	allow_sleep(ns);
	result = real(fds, nfds, &shorter, ss);
	allow_sleep(0);
	return result;
}

/* The kernel compares the deadline with its own clock. */
int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
			   const struct timespec *abstime)
{
	static typeof(&pthread_cond_timedwait) real;
	struct timespec later;

	if (!real)
		real = REAL(pthread_cond_timedwait);
	pthread_mutex_lock(&lock);
	later = from_ns(to_ns(abstime) + left_out_ns);
	pthread_mutex_unlock(&lock);
	return real(cond, mutex, &later);
}
