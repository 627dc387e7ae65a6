// SPDX-License-Identifier: GPL-2.0-only
/*
 * Acts out a script and prints what it measured, as the known answer for a test.
 *
 *   spin=NAME:SECONDS   run under that name; prints "NAME PID TID CPU FROM TO"
 *   solo=NAME:SECONDS   the same, in serial_work() and not parallel_work()
 *   sleep=SECONDS       prints a line named "sleep"
 *   pin=CPU             stay on that CPU, plus this task's index in its fork or threads
 *   cgroup=NAME         move this process; prints a line named "move"
 *   evict=NAME          the same, for the process that $EVICT names
 *   uid=N, touch=FILE   change the user; make a file
 *   gate=FIFO           sleep until the FIFO is opened for writing and closed
 *   fork=N [ ... ]      start N processes that act out the group; threads=N likewise
 *   join                wait for all of them
 *   exec                run the rest as a new program; exit ends the process at once
 *   leave               end this thread alone
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 1024

struct part {
	char **words;
	long index;
};

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long nanoseconds(const char *seconds)
{
	return (long long)(strtod(seconds, NULL) * 1e9);
}

static void report(const char *name, long long from, long long to)
{
	dprintf(STDOUT_FILENO, "%s %d %d %d %lld %lld\n", name, getpid(), gettid(), sched_getcpu(),
		from, to);
}

/*
 * An emulator that runs its CPUs in turn moves on at a pause, which keeps their turns short. Timer
 * interrupts then bunch up just after it, so the loop must come next and not the call of now().
 */
static inline __attribute__((always_inline)) void burn(long long until)
{
	while (now() < until) {
#ifdef __x86_64__
		__builtin_ia32_pause();
#elif defined(__aarch64__)
		__asm__ volatile("yield");
#endif
		for (volatile int i = 0; i < 20000; i++)
			;
	}
}

static __attribute__((noinline)) void serial_work(long long until)
{
	burn(until);
}

static __attribute__((noinline)) void parallel_work(long long until)
{
	burn(until);
}

static void spin(const char *value, void (*work)(long long))
{
	char name[16] = "";
	long long from, to;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(value, ":"), value);
	from = now();
	prctl(PR_SET_NAME, name);
	work(from + nanoseconds(strchr(value, ':') + 1));
	to = now();
	prctl(PR_SET_NAME, "play");
	report(name, from, to);
}

static void rest(const char *value)
{
	long long from = now();

	usleep(nanoseconds(value) / 1000);
	report("sleep", from, now());
}

static void pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "pin=%ld", cpu);
}

static int open_or_die(const char *path, int flags)
{
	int fd = open(path, flags, 0666);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void move(const char *cgroup, const char *pid)
{
	const char *mount = getenv("CGROUP_MOUNT") ?: "/sys/fs/cgroup";
	long long from;
	char path[4096];
	int fd;

	snprintf(path, sizeof(path), "%s/%s/cgroup.procs", mount, cgroup);
	fd = open_or_die(path, O_WRONLY);
	from = now();
	if (write(fd, pid, strlen(pid)) < 0)
		err(1, "%s", path);
	report("move", from, now());
	close(fd);
}

static void gate(const char *path)
{
	int fd = open_or_die(path, O_RDONLY);
	char byte;

	while (read(fd, &byte, 1) > 0)
		;
	close(fd);
}

static char **group_end(char **words)
{
	for (int depth = 0; *words; words++) {
		depth += !strcmp(*words, "[") - !strcmp(*words, "]");
		if (!depth)
			return words;
	}
	errx(1, "a group is not closed");
}

static const char *value_of(const char *word, const char *action)
{
	return strncmp(word, action, strlen(action)) != 0 ? NULL : word + strlen(action);
}

static void act_alone(char **words, long index)
{
	const char *word = *words, *value = strchrnul(word, '=') + !!strchr(word, '=');

	if (value_of(word, "spin=") || value_of(word, "solo="))
		spin(value, word[1] == 'p' ? parallel_work : serial_work);
	else if (value_of(word, "sleep="))
		rest(value);
	else if (value_of(word, "pin="))
		pin(strtol(value, NULL, 10) + index);
	else if (value_of(word, "cgroup="))
		move(value, "0");
	else if (value_of(word, "evict="))
		move(value, getenv("EVICT") ?: "");
	else if (value_of(word, "touch="))
		close(open_or_die(value, O_WRONLY | O_CREAT));
	else if (value_of(word, "gate="))
		gate(value);
	else if (!strcmp(word, "exit"))
		_exit(0);
	else if (!strcmp(word, "leave"))
		syscall(SYS_exit, 0);
	else if (!strcmp(word, "exec") ? execv("/proc/self/exe", words) :
					 !value_of(word, "uid=") || setuid(strtol(value, NULL, 10)))
		err(1, "%s", word);
}

static void *act(void *context)
{
	struct part *part = context, parts[MAX_THREADS];
	pthread_t threads[MAX_THREADS];
	int nr_threads = 0;

	for (char **words = part->words; *words && strcmp(*words, "]") != 0; words++) {
		const char *processes = value_of(*words, "fork=");
		const char *count = processes ?: value_of(*words, "threads=");

		for (long i = 0; count && i < strtol(count, NULL, 10); i++) {
			if (processes && !fork()) {
				act(&(struct part){ words + 2, i });
				_exit(0);
			}
			parts[nr_threads] = (struct part){ words + 2, i };
			if (!processes &&
			    !pthread_create(&threads[nr_threads], NULL, act, &parts[nr_threads]))
				nr_threads++;
		}
		if (count) {
			words = group_end(words + 1);
		} else if (!strcmp(*words, "join")) {
			while (nr_threads)
				pthread_join(threads[--nr_threads], NULL);
			while (wait(NULL) > 0)
				;
		} else {
			act_alone(words, part->index);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	act(&(struct part){ argv + 1, 0 });
	return 0;
}
