// SPDX-License-Identifier: GPL-2.0-only
/*
 * A little of all that perf can sample, in two processes and a thread. With an argument it is one
 * thread that never ends, for perf to attach to.
 */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 1500000
#define PAGES 300
#define PAGE 4096
#define KEPT __attribute__((noinline, used))

static volatile unsigned long sum;

KEPT static void work_long(void)
{
	for (long i = 0; i < 3L * ROUNDS; i++)
		sum += i;
}

KEPT static void work_short(void)
{
	for (long i = 0; i < ROUNDS; i++)
		sum ^= i;
}

KEPT static void work_pages(void)
{
	char *pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (long i = 0; pages != MAP_FAILED && i < PAGES; i++)
		pages[i * PAGE] = 1;
	munmap(pages, (size_t)PAGES * PAGE);
}

KEPT static void work_calls(void)
{
	for (int i = 0; i < 3000; i++)
		sum += getppid();
	usleep(1000);
}

KEPT static void *work_all(void *unused)
{
	work_long();
	work_pages();
	work_calls();
	work_short();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	(void)argv;
	if (argc > 1)
		for (;;)
			work_all(NULL);
	if (!fork()) {
		work_all(NULL);
		_exit(0);
	}
	pthread_create(&thread, NULL, work_all, NULL);
	work_all(NULL);
	pthread_join(thread, NULL);
	wait(NULL);
	return 0;
}
