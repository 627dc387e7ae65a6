// SPDX-License-Identifier: GPL-2.0-only
/*
 * Small services that wait for a known culprit. Each prints what its own clock measured, as lines of
 * a name and nanoseconds.
 *
 * usage: culprits stall FIFO | convoy | rpc tcp|unix | cold FILE READS | server | chain | late
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../programs/burn.h"

#define MS 1000 /* for usleep() */
#define NR_QUEUED 6
#define NR_WORKERS 3
#define STRIDE 65536L

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long waited_ns;
static atomic_bool done;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

/* A clock that stands still while this thread runs or is ready to. */
static long time_asleep(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "re");
	struct timespec ran;
	char line[128];

	if (!file || !fgets(line, sizeof(line), file) || fclose(file))
		err(1, "schedstat");
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
	return now() - ran.tv_sec * 1000000000L - ran.tv_nsec - strtol(strchr(line, ' '), NULL, 10);
}

/* The thread has its name from the start. */
static pthread_t spawn(const char *name, void *(*function)(void *), void *argument)
{
	pthread_t thread;
	char own[16];

	pthread_getname_np(pthread_self(), own, sizeof(own));
	pthread_setname_np(pthread_self(), name);
	if (pthread_create(&thread, NULL, function, argument))
		errx(1, "cannot start %s", name);
	pthread_setname_np(pthread_self(), own);
	return thread;
}

static void *beat(void *unused)
{
	while (!done)
		usleep(70 * MS);
	return NULL;
}

static void stall(const char *path)
{
	int fifo = (int)must(open(path, O_RDWR), path);
	long began;
	char byte;

	spawn("heartbeat", beat, NULL);
	close((int)must(creat("reading", 0600), "reading"));
	began = now();
	must(read(fifo, &byte, 1), "read");
	printf("waited %ld\n", now() - began);
}

static KEPT void *look_up(void *unused)
{
	long began = now();

	pthread_mutex_lock(&table_lock);
	waited_ns += now() - began;
	pthread_mutex_unlock(&table_lock);
	return NULL;
}

static void convoy(void)
{
	pthread_t threads[NR_QUEUED];

	pthread_setname_np(pthread_self(), "owner");
	pthread_mutex_lock(&table_lock);
	for (int i = 0; i < NR_QUEUED; i++)
		threads[i] = spawn("queued", look_up, NULL);
	usleep(1000 * MS);
	pthread_mutex_unlock(&table_lock);
	for (int i = 0; i < NR_QUEUED; i++)
		pthread_join(threads[i], NULL);
	printf("waited %ld\n", waited_ns);
}

static void connect_over_loopback(int ends[2])
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = (int)must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	socklen_t size = sizeof(address);

	must(bind(listener, (void *)&address, size), "bind");
	must(listen(listener, 1), "listen");
	must(getsockname(listener, (void *)&address, &size), "getsockname");
	ends[0] = (int)must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	must(connect(ends[0], (void *)&address, size), "connect");
	ends[1] = (int)must(accept(listener, NULL, NULL), "accept");
	printf("port %d\n", ntohs(address.sin_port));
}

static KEPT void answer(int peer)
{
	char byte = 0;

	pthread_setname_np(pthread_self(), "back");
	must(write(peer, &byte, 1), "write");
	while (read(peer, &byte, 1) == 1) {
		BURN(100);
		must(write(peer, &byte, 1), "write");
	}
}

static void rpc(bool over_tcp)
{
	char byte = 0;
	long slept;
	int ends[2];

	time_asleep();
	if (over_tcp)
		connect_over_loopback(ends);
	else
		must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
	if (!must(fork(), "fork")) {
		close(ends[0]);
		answer(ends[1]);
		_exit(0);
	}
	/* The requests begin once the back end is up, and has its name. */
	must(read(ends[0], &byte, 1), "read");
	pthread_setname_np(pthread_self(), "front");
	slept = time_asleep();
	for (int i = 0; i < 8; i++) {
		long began = now();

		must(write(ends[0], &byte, 1), "write");
		must(read(ends[0], &byte, 1), "read");
		waited_ns += now() - began;
	}
	slept = time_asleep() - slept;
	close(ends[0]);
	wait(NULL);
	printf("waited %ld\nslept %ld\n", waited_ns, slept);
}

/* Reads that miss the page cache, and then as many faults that do. */
static void cold(const char *path, long count)
{
	int file = (int)must(open(path, O_RDONLY), path);
	char *map = mmap(NULL, count * STRIDE, PROT_READ, MAP_SHARED, file, count * STRIDE), byte;
	long began;

	if (map == MAP_FAILED)
		err(1, "mmap");
	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
	madvise(map, count * STRIDE, MADV_RANDOM);
	spawn("heartbeat", beat, NULL);
	/* The first calls wait for their own code to be read in. */
	time_asleep();
	must(pread(file, &byte, 0, 0), "pread");
	began = time_asleep();
	for (long i = 0; i < count; i++)
		must(pread(file, &byte, 1, i * STRIDE), "pread");
	printf("read %ld\n", time_asleep() - began);
	began = time_asleep();
	for (long i = 0; i < count; i++)
		(void)*(volatile char *)&map[i * STRIDE];
	printf("faulted %ld\n", time_asleep() - began);
}

static void *serve(void *unused)
{
	while (!done) {
		look_up(NULL);
		usleep(20 * MS);
	}
	return NULL;
}

static KEPT void rebuild_table(void)
{
	BURN(150);
}

static KEPT void sync_table(void)
{
	usleep(150 * MS);
	STAY();
}

static KEPT void *maintain(void *unused)
{
	for (int i = 0; i < 3; i++) {
		usleep(100 * MS);
		pthread_mutex_lock(&table_lock);
		rebuild_table();
		sync_table();
		pthread_mutex_unlock(&table_lock);
	}
	done = true;
	return NULL;
}

/* Workers take a lock for a moment, and a janitor now and then keeps it. */
static void server(void)
{
	pthread_t workers[NR_WORKERS];

	for (int i = 0; i < NR_WORKERS; i++)
		workers[i] = spawn("worker", serve, NULL);
	pthread_join(spawn("janitor", maintain, NULL), NULL);
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_join(workers[i], NULL);
	printf("waited %ld\n", waited_ns);
}

static void *write_through(void *holding)
{
	pthread_mutex_lock(&table_lock);
	pthread_barrier_wait(holding);
	pthread_mutex_lock(&journal_lock);
	pthread_mutex_unlock(&journal_lock);
	pthread_mutex_unlock(&table_lock);
	return NULL;
}

/* A reader waits for a writer, which waits for the main thread. */
static void chain(void)
{
	pthread_barrier_t holding;
	pthread_t writer, reader;

	pthread_setname_np(pthread_self(), "flusher");
	pthread_barrier_init(&holding, NULL, 2);
	pthread_mutex_lock(&journal_lock);
	writer = spawn("writer", write_through, &holding);
	pthread_barrier_wait(&holding);
	reader = spawn("reader", look_up, NULL);
	for (int i = 0; i < 5; i++)
		sync_table();
	pthread_mutex_unlock(&journal_lock);
	pthread_join(writer, NULL);
	pthread_join(reader, NULL);
	printf("waited %ld\n", waited_ns);
}

static void *hog(void *unused)
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), "sched_setscheduler");
	while (!done) {
		usleep(15 * MS);
		BURN(150);
	}
	return NULL;
}

/* On one CPU with a real-time thread. The delays are long, so a timer's own lateness is small. */
static void late(void)
{
	long began, ended, cpu, asked_ms = 0;

	spawn("hog", hog, NULL);
	began = now();
	cpu = cpu_ms();
	for (; (ended = now()) < began + 1500000000L; asked_ms += 20)
		usleep(20 * MS);
	printf("waited %ld\n", ended - began - (asked_ms + cpu_ms() - cpu) * 1000000);
	printf("began %ld\nended %ld\n", began, ended);
	done = true;
}

int main(int count, char **words)
{
	if (count == 3 && !strcmp(words[1], "stall"))
		stall(words[2]);
	else if (count == 2 && !strcmp(words[1], "convoy"))
		convoy();
	else if (count == 3 && !strcmp(words[1], "rpc"))
		rpc(!strcmp(words[2], "tcp"));
	else if (count == 4 && !strcmp(words[1], "cold"))
		cold(words[2], number(words[3]));
	else if (count == 2 && !strcmp(words[1], "server"))
		server();
	else if (count == 2 && !strcmp(words[1], "chain"))
		chain();
	else if (count == 2 && !strcmp(words[1], "late"))
		late();
	else
		errx(2, "no such case");
	return 0;
}
