// SPDX-License-Identifier: GPL-2.0-only
/*
 * A service whose slowest requests have two causes. An auditor keeps the stock's lock while it
 * waits, and a few orders take long to price. It prints what its own clock measured, as lines of a
 * name and a number.
 *
 * usage: shop REQUESTS [unlocked]
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../programs/burn.h"

#define NR_CLERKS 3
#define REQUESTS_PER_AUDIT 300
#define REQUESTS_PER_BULK_ORDER 400

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t audit_due;
static atomic_long served, lock_ns, bulk_cpu_ns;
static long nr_requests;
static bool unlocked;

INLINED long now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

INLINED void work(long us)
{
	for (long end = now_ns(CLOCK_THREAD_CPUTIME_ID) + us * 1000;
	     now_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (int turn = 0; turn < 5000; turn++)
			STAY();
}

static KEPT void read_order(void)
{
	work(100);
}

static KEPT void take_stock(void)
{
	long began = now_ns(CLOCK_MONOTONIC);

	pthread_mutex_lock(&stock_lock);
	lock_ns += now_ns(CLOCK_MONOTONIC) - began;
	pthread_mutex_unlock(&stock_lock);
}

static KEPT void search_discounts(void)
{
	long began = now_ns(CLOCK_THREAD_CPUTIME_ID);

	work(30000);
	bulk_cpu_ns += now_ns(CLOCK_THREAD_CPUTIME_ID) - began;
}

static KEPT void price_order(long order)
{
	work(50);
	if (order % REQUESTS_PER_BULK_ORDER == 0)
		search_discounts();
	STAY();
}

static KEPT void serve(long order)
{
	read_order();
	take_stock();
	price_order(order);
	STAY();
}

static void *clerk(void *unused)
{
	pthread_setname_np(pthread_self(), "clerk");
	for (long order; (order = ++served) <= nr_requests; usleep(1000)) {
		serve(order);
		if (order % REQUESTS_PER_AUDIT == REQUESTS_PER_AUDIT / 2)
			pthread_barrier_wait(&audit_due);
	}
	return NULL;
}

static KEPT void send_report(void)
{
	usleep(60000);
	STAY();
}

static KEPT void audit_stock(void)
{
	pthread_mutex_lock(&stock_lock);
	if (!unlocked)
		send_report();
	pthread_mutex_unlock(&stock_lock);
	if (unlocked)
		send_report();
	STAY();
}

static void *auditor(void *unused)
{
	pthread_setname_np(pthread_self(), "auditor");
	for (long order = REQUESTS_PER_AUDIT / 2; order <= nr_requests;
	     order += REQUESTS_PER_AUDIT) {
		pthread_barrier_wait(&audit_due);
		audit_stock();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[1 + NR_CLERKS];

	if (argc < 2)
		errx(2, "usage: shop REQUESTS [unlocked]");
	nr_requests = number(argv[1]);
	unlocked = argc > 2 && !strcmp(argv[2], "unlocked");
	pthread_barrier_init(&audit_due, NULL, 2);
	for (int i = 0; i <= NR_CLERKS; i++)
		pthread_create(&threads[i], NULL, i ? clerk : auditor, NULL);
	for (int i = 0; i <= NR_CLERKS; i++)
		pthread_join(threads[i], NULL);
	printf("lock_ns %ld\nbulk_cpu_ns %ld\n", lock_ns, bulk_cpu_ns);
	return 0;
}
