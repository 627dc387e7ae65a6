// SPDX-License-Identifier: GPL-2.0-only
/*
 * sleepers stuck SECONDS	threads that wait for good, each for another thing
 * sleepers brief ROUNDS	threads that wait for those things again and again, for milliseconds
 * sleepers crowd THREADS	that many threads wait on one condition variable, for a minute
 *
 * Each thread prints "NAME TID WHEN", on the monotonic clock, just before it first waits. Once all
 * are asleep, the first prints its line as "boss", and makes the file "ready".
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	char before[40];
	pthread_mutex_t lock;
} second = { .before = "so that it is not in .bss" };
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_filled = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t *shared_lock;
static pthread_barrier_t both_hold;
static int pipe_ends[2], full_pipe[2], client, listener, server;
static pthread_t joined;
static pid_t child;
static int rounds;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void check(int ok, const char *what)
{
	if (ok)
		return;
	perror(what);
	exit(1);
}

static void announce(const char *name)
{
	prctl(PR_SET_NAME, name);
	dprintf(STDOUT_FILENO, "%s %d %lld\n", name, gettid(), now(CLOCK_MONOTONIC));
}

static NOT_INLINED void *forward(void *unused)
{
	pthread_mutex_lock(&first_lock);
	pthread_barrier_wait(&both_hold);
	announce("forward");
	pthread_mutex_lock(&second.lock);
	return NULL;
}

/* It runs for a while between its last wake-up and its sleep. */
static NOT_INLINED void *backward(void *unused)
{
	pthread_mutex_lock(&second.lock);
	pthread_barrier_wait(&both_hold);
	while (now(CLOCK_THREAD_CPUTIME_ID) < 100000000)
		;
	announce("backward");
	pthread_mutex_lock(&first_lock);
	return NULL;
}

static void *table_reader(void *unused)
{
	announce("table-reader");
	do {
		pthread_rwlock_rdlock(&table_lock);
		pthread_rwlock_unlock(&table_lock);
	} while (!usleep(1000));
	return NULL;
}

static void *table_writer(void *unused)
{
	announce("table-writer");
	do {
		pthread_rwlock_wrlock(&table_lock);
		pthread_rwlock_unlock(&table_lock);
	} while (!usleep(1000));
	return NULL;
}

static void *consumer(void *unused)
{
	announce("consumer");
	pthread_mutex_lock(&queue_lock);
	while (!pthread_cond_wait(&queue_filled, &queue_lock))
		;
	return NULL;
}

static void *take_turns(void *name)
{
	pthread_mutex_t *lock = strcmp(name, "locker") != 0 ? shared_lock : &second.lock;

	announce(name);
	do {
		pthread_mutex_lock(lock);
		pthread_mutex_unlock(lock);
	} while (!usleep(1000));
	return NULL;
}

static void *drain(const char *name, int fd)
{
	char byte;

	announce(name);
	while (read(fd, &byte, 1) == 1)
		;
	return NULL;
}

static void *pipe_reader(void *unused)
{
	return drain("pipe-reader", pipe_ends[0]);
}

static void *fifo_reader(void *unused)
{
	return drain("fifo-reader", open("fifo", O_RDWR));
}

static void *tcp_client(void *unused)
{
	return drain("tcp-client", client);
}

static void *pipe_writer(void *unused)
{
	static const char block[1 << 20];

	announce("pipe-writer");
	check(write(full_pipe[1], block, sizeof(block)) > 0, "write");
	return NULL;
}

static void *acceptor(void *unused)
{
	announce("acceptor");
	check(accept(listener, NULL, NULL) >= 0, "accept");
	return NULL;
}

static void *file_locker(void *unused)
{
	int fd = open("locked", O_RDWR);

	announce("file-locker");
	flock(fd, LOCK_EX);
	return NULL;
}

static void *joiner(void *unused)
{
	announce("joiner");
	pthread_join(joined, NULL);
	return NULL;
}

static void *reaper(void *unused)
{
	announce("reaper");
	waitpid(child, NULL, 0);
	return NULL;
}

static pthread_t start(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	check(!pthread_create(&thread, &attributes, run, argument), "pthread_create");
	return thread;
}

static void connect_to_self(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);

	listener = socket(AF_INET, SOCK_STREAM, 0);
	client = socket(AF_INET, SOCK_STREAM, 0);
	check(!bind(listener, (void *)&address, size) && !listen(listener, 1) &&
		      !getsockname(listener, (void *)&address, &size) &&
		      !connect(client, (void *)&address, size),
	      "connect");
	server = accept(listener, NULL, NULL);
	dprintf(STDOUT_FILENO, "port %d 0\n", ntohs(address.sin_port));
}

static void prepare(void)
{
	pthread_mutexattr_t attributes;

	shared_lock = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(shared_lock, &attributes);
	pthread_barrier_init(&both_hold, NULL, 2);
	mkfifo("fifo", 0600);
	check(!pipe(pipe_ends) && !pipe(full_pipe), "pipe");
	connect_to_self();
}

/* Returns in the parent. The child takes the locks if it @holds, and else waits its turn. */
static void start_child(int holds)
{
	int told[2];
	char byte;

	check(!pipe(told), "pipe");
	child = fork();
	if (child) {
		close(told[1]);
		check(!read(told[0], &byte, 1), "read");
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (holds) {
		pthread_mutex_lock(shared_lock);
		flock(open("locked", O_RDWR | O_CREAT, 0600), LOCK_EX);
		announce("keeper");
	}
	close(told[1]);
	if (!holds)
		take_turns("other-sharer");
	pause();
}

static size_t count_awake(void)
{
	size_t count = 0;
	glob_t found;

	check(!glob("/proc/self/task/*/stat", 0, NULL, &found), "glob");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);
		char text[128] = "";

		check(read(fd, text, sizeof(text) - 1) > 0, "read");
		count += !strstr(text, ") S ");
		close(fd);
	}
	globfree(&found);
	return count;
}

/* One pass could miss a thread that is woken by another which then falls asleep. */
static void become_ready(void)
{
	for (int quiet = 0; quiet < 2; usleep(10000))
		quiet = count_awake() == 1 ? quiet + 1 : 0;
	announce("boss");
	close(creat("ready", 0600));
}

static void stuck(double seconds)
{
	static void *(*const threads[])(void *) = { forward,	 backward,    table_reader,
						    pipe_reader, fifo_reader, pipe_writer,
						    tcp_client,	 acceptor,    file_locker,
						    joiner,	 reaper };

	start_child(1);
	prctl(PR_SET_NAME, "boss");
	close(pipe_ends[1]);
	close(full_pipe[0]);
	pthread_rwlock_wrlock(&table_lock);
	joined = start(consumer, NULL);
	for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
		start(threads[i], NULL);
	start(take_turns, "sharer");
	become_ready();
	usleep((useconds_t)(seconds * 1e6));
}

/* The kernel's own count of the time for which this thread has been ready with no CPU. */
static void print_queued(void)
{
	char text[64] = "";

	if (read(open("/proc/thread-self/schedstat", O_RDONLY), text, sizeof(text) - 1) > 0)
		dprintf(STDOUT_FILENO, "worker-queued 0 %lld\nworker-done 0 %lld\n",
			strtoll(strchrnul(text, ' '), NULL, 10), now(CLOCK_MONOTONIC));
}

static void *worker(void *unused)
{
	announce("worker");
	for (int i = 0; i < rounds; i++) {
		pthread_mutex_lock(&second.lock);
		pthread_mutex_lock(shared_lock);
		pthread_rwlock_wrlock(&table_lock);
		usleep(20000);
		pthread_rwlock_unlock(&table_lock);
		pthread_mutex_unlock(shared_lock);
		pthread_mutex_unlock(&second.lock);
		pthread_cond_signal(&queue_filled);
		check(write(pipe_ends[1], "", 1) + write(server, "", 1) == 2, "write");
		usleep(3000);
	}
	print_queued();
	return NULL;
}

static void brief(void)
{
	static void *(*const threads[])(void *) = { table_reader, table_writer, consumer,
						    pipe_reader, tcp_client };

	start_child(0);
	for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
		start(threads[i], NULL);
	start(take_turns, "locker");
	start(take_turns, "sharer");
	joined = start(worker, NULL);
	joiner(NULL);
}

int main(int count, char **args)
{
	check(count == 3, "usage: sleepers stuck|brief|crowd NUMBER");
	prepare();
	rounds = (int)strtol(args[2], NULL, 10);
	if (!strcmp(args[1], "stuck")) {
		stuck(strtod(args[2], NULL));
	} else if (!strcmp(args[1], "brief")) {
		brief();
	} else {
		for (int i = 0; i < rounds; i++)
			start(consumer, NULL);
		become_ready();
		sleep(60);
	}
	return 0;
}
