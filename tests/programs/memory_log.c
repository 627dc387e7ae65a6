// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, it adds a line to the file "memory" ten times a second: the kilobytes that malloc() has
 * handed out, and those of anonymous memory that are resident.
 */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY "RssAnon:"

static void *log_memory(void *unused)
{
	int out = open("memory", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	int status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	char text[2048] = "";

	while (pread(status, text, sizeof(text) - 1, 0) > 0 && strstr(text, KEY)) {
		struct mallinfo2 heap = mallinfo2();

		dprintf(out, "%zu %ld\n", (heap.uordblks + heap.hblkhd) >> 10,
			strtol(strstr(text, KEY) + strlen(KEY), NULL, 10));
		usleep(100000);
	}
	return NULL;
}

/* The thread leaves every signal to the program. */
__attribute__((constructor)) static void start(void)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	pthread_create(&thread, NULL, log_memory, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
