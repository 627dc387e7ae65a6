// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn SEED WORKERS CGROUP...
 *
 * Does at random, until it is killed, all that changes where a thread counts: forks, execs,
 * renames, changes of user and of CPU, and moves between the cgroups and into short-lived ones.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define OTHER_USER 1000
#define STORM 6

static char **cgroups;
static int nr_cgroups;
static unsigned short seed[3];

static long random_below(long limit)
{
	return nrand48(seed) % limit;
}

static void *spin(void *unused)
{
	for (volatile int i = 0; i < 100000; i++)
		;
	return NULL;
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "churn", NULL);
	err(1, "exec");
}

static void start_thread(pthread_t *thread, void *(*body)(void *))
{
	if (pthread_create(thread, NULL, body, NULL))
		errx(1, "cannot start a thread");
}

static pid_t start_process(void (*body)(void))
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return child;
	body();
	_exit(0);
}

static void wait_for_all(void)
{
	int status;

	while (wait(&status) > 0)
		if (status)
			errx(1, "a child ended with the status %#x", status);
}

static void move(const char *cgroup, pid_t process)
{
	char path[PATH_MAX + 16];
	int fd;

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	fd = open(path, O_WRONLY);
	if (fd < 0 || dprintf(fd, "%d", process) < 0)
		err(1, "%s", path);
	close(fd);
}

static const char *any_cgroup(void)
{
	return cgroups[random_below(nr_cgroups)];
}

static void work(void)
{
	spin(NULL);
}

static void work_as_another_user(void)
{
	work();
	if (setuid(OTHER_USER))
		err(1, "setuid");
	usleep(100);
	work();
}

static void exec_from_a_thread(void)
{
	pthread_t thread;

	start_thread(&thread, exec_self);
	pause();
}

static void leave_an_orphan(void)
{
	start_process(work);
}

static void fork_storm(void)
{
	static void (*const bodies[])(void) = {
		work, work, work, work_as_another_user, leave_an_orphan, exec_from_a_thread,
	};

	for (int i = 0; i < STORM; i++)
		start_process(bodies[random_below(ARRAY_SIZE(bodies))]);
	wait_for_all();
}

/* A thread may have ended before its new name reaches it. */
static void rename_threads(void)
{
	pthread_t threads[STORM];
	char name[16];

	for (int i = 0; i < STORM; i++) {
		start_thread(&threads[i], spin);
		snprintf(name, sizeof(name), "churn-%d", (int)random_below(100));
		pthread_setname_np(threads[i], name);
		prctl(PR_SET_NAME, name);
	}
	for (int i = 0; i < STORM; i++)
		pthread_join(threads[i], NULL);
}

static void move_with_threads(void)
{
	pthread_t thread;

	start_thread(&thread, spin);
	move(any_cgroup(), getpid());
	pthread_join(thread, NULL);
}

static void move_a_child(void)
{
	pid_t child = start_process(work);

	move(any_cgroup(), child);
	move(any_cgroup(), child);
	wait_for_all();
}

static void visit_a_new_cgroup(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/passing-%d", any_cgroup(), getpid());
	if (mkdir(path, 0755))
		err(1, "%s", path);
	move(path, getpid());
	work();
	move(any_cgroup(), getpid());
	if (rmdir(path))
		err(1, "%s", path);
}

/* The CPU may be offline, and then this does nothing. */
static void change_cpu(void)
{
	cpu_set_t all, one;

	CPU_ZERO(&all);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		CPU_SET(cpu, &all);
	CPU_ZERO(&one);
	CPU_SET(random_below(sysconf(_SC_NPROCESSORS_CONF)), &one);
	sched_setaffinity(0, sizeof(one), &one);
	work();
	sched_setaffinity(0, sizeof(all), &all);
}

static void rest(void)
{
	usleep(random_below(20000));
}

static void worker(void)
{
	static void (*const actions[])(void) = {
		fork_storm,
		rename_threads,
		move_with_threads,
		move_a_child,
		visit_a_new_cgroup,
		change_cpu,
		work,
		rest,
	};

	for (;;)
		actions[random_below(ARRAY_SIZE(actions))]();
}

int main(int argc, char **argv)
{
	if (argc == 1)
		return 0; /* from exec_self() */
	if (argc < 4)
		errx(2, "usage: churn SEED WORKERS CGROUP...");
	cgroups = argv + 3;
	nr_cgroups = argc - 3;
	seed[1] = strtoul(argv[1], NULL, 0);
	for (unsigned long i = strtoul(argv[2], NULL, 0); i; i--) {
		seed[2] = i;
		start_process(worker);
	}
	wait_for_all();
	return 0;
}
