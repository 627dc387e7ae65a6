// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/close_range.h"
#include "util/proc.h"
#include "util/stall.h"
#include "util/thread.h"

#define TICK (10 * NS_PER_MS)
/* Waits may add up to this many limits in a row, and after that to a tenth of the time. */
#define BURST_LIMITS 3
#define REPAYMENT_RATIO 10
#define MAX_THREADS 256
#define THREAD_STACK_BYTES (256 << 10)
#define RETRY_INTERVAL (30 * NS_PER_S)

struct budget {
	u64 limit;
	u64 repaid; /* when the waits so far will no longer count */
};

struct worker {
	sem_t requested;
	sem_t done;
	pid_t tid;
	enum {
		WORKER_IDLE,
		WORKER_BUSY,
		WORKER_STALLED
	} state;
	u64 key;
	void (*run)(void *data);
	void (*discard)(void *data);
	void *data;
};

struct stalled_process {
	u64 key;
	u64 since;
	pid_t pid; /* 0 once it has gone */
};

/* It covers the next two, and each worker's ->state and ->key. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct worker *) workers;
static struct budget thread_budget = { .limit = STALL_THREAD_LIMIT };

static VEC(struct stalled_process) stalled_processes;
static struct budget process_budget = { .limit = STALL_PROCESS_LIMIT };

static u64 budget_left(const struct budget *budget)
{
	u64 now = clock_now(), owed = (MAX(budget->repaid, now) - now) / REPAYMENT_RATIO;
	u64 burst = BURST_LIMITS * budget->limit;

	return MIN(budget->limit, burst - MIN(burst, owed));
}

static void budget_spend(struct budget *budget, u64 blocked)
{
	budget->repaid = MAX(budget->repaid, clock_now()) + blocked * REPAYMENT_RATIO;
}

/* A tick has passed with no answer. Returns whether to go on waiting. */
static bool count_tick(u32 tid, u64 *blocked, u64 limit)
{
	struct proc_status status;

	if (!tid || (proc_read_status(tid, &status) && status.state == 'R'))
		return true;
	*blocked += TICK;
	return *blocked < limit;
}

static void *work(void *context)
{
	struct worker *worker = context;

	__atomic_store_n(&worker->tid, gettid(), __ATOMIC_RELAXED);
	for (;;) {
		if (sem_wait(&worker->requested))
			continue;
		worker->run(worker->data);
		pthread_mutex_lock(&lock);
		if (worker->state == WORKER_STALLED) {
			worker->discard(worker->data);
			worker->state = WORKER_IDLE;
		} else {
			sem_post(&worker->done);
		}
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

static struct worker *worker_create(void)
{
	struct worker *worker = xnew(struct worker);
	pthread_t thread;

	sem_init(&worker->requested, 0, 0);
	sem_init(&worker->done, 0, 0);
	if (!thread_start_without_signals(&thread, THREAD_STACK_BYTES, work, worker))
		return *vec_push(&workers) = worker;
	free(worker);
	return NULL;
}

static struct worker *find_worker(u64 key)
{
	struct worker *idle = NULL;

	vec_for_each(slot, &workers) {
		if ((*slot)->state == WORKER_STALLED && (*slot)->key == key)
			return NULL;
		if ((*slot)->state == WORKER_IDLE)
			idle = *slot;
	}
	return idle || workers.count == MAX_THREADS ? idle : worker_create();
}

static bool wait_one_tick(sem_t *semaphore)
{
	u64 end = clock_now() + TICK;

	return !sem_clockwait(
		semaphore, CLOCK_MONOTONIC,
		&(struct timespec){ (time_t)(end / NS_PER_S), (long)(end % NS_PER_S) });
}

bool stall_call_in_thread(u64 key, void (*run)(void *data), void (*discard)(void *data), void *data)
{
	struct worker *worker;
	u64 limit, blocked = 0;
	bool done;

	pthread_mutex_lock(&lock);
	limit = budget_left(&thread_budget);
	worker = find_worker(key);
	if (worker) {
		worker->state = WORKER_BUSY;
		worker->key = key;
	}
	pthread_mutex_unlock(&lock);
	if (!worker) {
		discard(data);
		return false;
	}
	worker->run = run;
	worker->discard = discard;
	worker->data = data;
	sem_post(&worker->requested);
	do
		done = wait_one_tick(&worker->done);
	while (!done &&
	       count_tick(__atomic_load_n(&worker->tid, __ATOMIC_RELAXED), &blocked, limit));
	pthread_mutex_lock(&lock);
	done = done || !sem_trywait(&worker->done);
	worker->state = done ? WORKER_IDLE : WORKER_STALLED;
	budget_spend(&thread_budget, blocked);
	pthread_mutex_unlock(&lock);
	return done;
}

static bool wait_for(int fd, u32 pid, u64 *blocked, u64 limit)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };

	while (poll(&ready, 1, TICK / NS_PER_MS) <= 0)
		if (!count_tick(pid, blocked, limit))
			return poll(&ready, 1, 0) > 0;
	return true;
}

bool stall_wait_for(int fd, u32 pid)
{
	u64 blocked = 0;

	return wait_for(fd, pid, &blocked, STALL_PROCESS_LIMIT);
}

static bool is_stalled(u64 key)
{
	bool stalled = false;
	size_t kept = 0;

	vec_for_each(process, &stalled_processes) {
		if (process->pid && waitpid(process->pid, NULL, WNOHANG))
			process->pid = 0;
		if (!process->pid && clock_now() - process->since > RETRY_INTERVAL)
			continue;
		stalled |= process->key == key;
		stalled_processes.at[kept++] = *process;
	}
	stalled_processes.count = kept;
	return stalled;
}

/* A child that is left behind must not hold open the recording, nor a pipe that we write to. */
static void close_all_but(int one, int other)
{
	int kept[] = { MIN(one, other), MAX(one, other) }, next = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
		if (next < kept[i])
			close_descriptors(next, kept[i] - 1);
		next = kept[i] + 1;
	}
	close_descriptors(next, ~0U);
}

bool stall_call_in_process(u64 key, void (*run)(void *data), void *data, size_t size, int fd)
{
	u64 limit = budget_left(&process_budget), blocked = 0;
	bool done = false;
	int ends[2];
	void *shared;
	pid_t pid;
	char byte;

	if (is_stalled(key) || limit < TICK || pipe2(ends, O_CLOEXEC))
		return false;
	shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid = shared == MAP_FAILED ? -1 : fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "wplat-read");
		close_all_but(ends[1], fd);
		run(memcpy(shared, data, size));
		_exit(write(ends[1], "", 1) != 1);
	}
	close(ends[1]);
	if (pid > 0) {
		done = wait_for(ends[0], pid, &blocked, limit) && read(ends[0], &byte, 1) == 1;
		budget_spend(&process_budget, blocked);
	}
	if (done) {
		memcpy(data, shared, size);
		waitpid(pid, NULL, 0);
	} else if (pid > 0) {
		kill(pid, SIGKILL);
		*vec_push(&stalled_processes) = (struct stalled_process){ key, clock_now(), pid };
	}
	close(ends[0]);
	if (shared != MAP_FAILED)
		munmap(shared, size);
	return done;
}
