// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pools of threads that get in each other's way, or would but for a remedy.
 *
 *   pools deadlock|ordered   two threads take two mutexes, in opposite orders or in the same one
 *   pools convoy|unlocked    three workers need a mutex that a fourth sleeps under, or outside of
 *   pools pipes|queues N     parse, lookup and render pass items on; lookup has N threads
 *   pools idle               workers have next to nothing to do
 *
 * Each prints one number: the nanoseconds that its threads waited for mutexes, or else those that it
 * took.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000L
#define ITEMS 24
#define ITEM_BYTES 4096
#define ROUNDS 5
#define MAX_THREADS 16

/* It holds one item: in a pipe if it has one, or else under the mutex. */
struct queue {
	int pipe[2];
	pthread_mutex_t mutex;
	pthread_cond_t filled;
	pthread_cond_t emptied;
	bool is_full;
};

struct stage {
	struct queue *from;
	struct queue *to;
	long cpu_ns;
	long sleep_ns;
	atomic_int taken;
};

struct thread {
	pthread_t id;
	const char *name;
	void (*run)(void *argument);
	void *argument;
};

static struct thread threads[MAX_THREADS];
static int nr_threads;
static pthread_mutex_t accounts_lock, journal_lock;
static pthread_barrier_t barrier;
static atomic_long waited_ns;
static bool has_remedy;

static long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static void compute(long ns)
{
	for (ns += read_clock(CLOCK_THREAD_CPUTIME_ID); read_clock(CLOCK_THREAD_CPUTIME_ID) < ns;)
		;
}

static void *enter(void *context)
{
	struct thread *thread = context;

	pthread_setname_np(pthread_self(), thread->name);
	thread->run(thread->argument);
	return NULL;
}

static void start(int count, const char *name, void (*run)(void *), void *argument)
{
	while (count--) {
		struct thread *thread = &threads[nr_threads++];

		if (nr_threads > MAX_THREADS)
			errx(2, "too many threads");
		*thread = (struct thread){ .name = name, .run = run, .argument = argument };
		if (pthread_create(&thread->id, NULL, enter, thread))
			errx(1, "no thread");
	}
}

static void take(pthread_mutex_t *mutex)
{
	long began = read_clock(CLOCK_MONOTONIC);

	pthread_mutex_lock(mutex);
	waited_ns += read_clock(CLOCK_MONOTONIC) - began;
}

static void take_both(void *first)
{
	pthread_mutex_t *second = first == &accounts_lock ? &journal_lock : &accounts_lock;

	take(first);
	if (!has_remedy)
		pthread_barrier_wait(&barrier);
	take(second);
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
}

static __attribute__((noinline)) void upload_journal(void)
{
	if (usleep(150000))
		err(1, "usleep");
}

static void archive(void *unused)
{
	for (int round = 0; round < ROUNDS; round++) {
		take(&journal_lock);
		if (has_remedy)
			pthread_mutex_unlock(&journal_lock);
		pthread_barrier_wait(&barrier);
		upload_journal();
		if (!has_remedy)
			pthread_mutex_unlock(&journal_lock);
		pthread_barrier_wait(&barrier);
	}
}

static void append(void *unused)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&barrier);
		take(&journal_lock);
		pthread_mutex_unlock(&journal_lock);
		compute(5 * MS);
		pthread_barrier_wait(&barrier);
	}
}

static void move_item(struct queue *queue, bool is_put)
{
	char item[ITEM_BYTES] = {};

	if (queue->pipe[1]) {
		if ((is_put ? write(queue->pipe[1], item, sizeof(item)) :
			      read(queue->pipe[0], item, sizeof(item))) != sizeof(item))
			err(1, "pipe");
		return;
	}
	pthread_mutex_lock(&queue->mutex);
	while (queue->is_full == is_put)
		pthread_cond_wait(is_put ? &queue->emptied : &queue->filled, &queue->mutex);
	queue->is_full = is_put;
	pthread_mutex_unlock(&queue->mutex);
	pthread_cond_signal(is_put ? &queue->filled : &queue->emptied);
}

static void run_stage(void *context)
{
	struct stage *stage = context;

	while (stage->taken++ < ITEMS) {
		if (stage->from)
			move_item(stage->from, false);
		compute(stage->cpu_ns);
		if (stage->sleep_ns)
			usleep(stage->sleep_ns / 1000);
		if (stage->to)
			move_item(stage->to, true);
	}
}

static struct queue queues[2];

static void start_pipeline(bool has_pipes, int lookups)
{
	static struct stage parse = { .to = queues, .cpu_ns = 4 * MS };
	static struct stage lookup = { queues, queues + 1, .cpu_ns = MS, .sleep_ns = 40 * MS };
	static struct stage render = { queues + 1, .cpu_ns = 10 * MS };

	for (int i = 0; has_pipes && i < 2; i++)
		if (pipe(queues[i].pipe) || fcntl(queues[i].pipe[1], F_SETPIPE_SZ, ITEM_BYTES) < 0)
			err(1, "pipe");
	start(1, "render", run_stage, &render);
	start(lookups, "lookup", run_stage, &lookup);
	start(1, "parse", run_stage, &parse);
}

static void start_idlers(void)
{
	static struct stage ticker = { .to = queues, .sleep_ns = 20 * MS };
	static struct stage worker = { queues, .cpu_ns = MS };

	start(3, "worker", run_stage, &worker);
	start(1, "ticker", run_stage, &ticker);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	long began = read_clock(CLOCK_MONOTONIC);

	has_remedy = !strcmp(mode, "ordered") || !strcmp(mode, "unlocked");
	if (!strcmp(mode, "deadlock") || !strcmp(mode, "ordered")) {
		pthread_barrier_init(&barrier, NULL, 2);
		start(1, "deposit", take_both, &accounts_lock);
		start(1, "audit", take_both, has_remedy ? &accounts_lock : &journal_lock);
	} else if (!strcmp(mode, "convoy") || !strcmp(mode, "unlocked")) {
		pthread_barrier_init(&barrier, NULL, 4);
		start(1, "archiver", archive, NULL);
		start(3, "worker", append, NULL);
	} else if (argc == 3 && (!strcmp(mode, "pipes") || !strcmp(mode, "queues"))) {
		start_pipeline(!strcmp(mode, "pipes"), (int)strtol(argv[2], NULL, 10));
	} else if (!strcmp(mode, "idle")) {
		start_idlers();
	} else {
		errx(2, "see the top of pools.c for its modes");
	}
	while (nr_threads)
		pthread_join(threads[--nr_threads].id, NULL);
	printf("%ld\n", waited_ns ?: read_clock(CLOCK_MONOTONIC) - began);
	return 0;
}
