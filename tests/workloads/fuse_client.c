// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: fuse_client FILE GATE HOW. Opens the file, and waits for the FIFO to be opened for
 * writing, by when the file's server has hung. HOW is what it does then:
 *
 *   map      maps the file as code, and sleeps
 *   fault    blocks reading the file, with mmap_lock held and a writer queued behind it
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *map(int fd)
{
	return mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
}

static void *want_mmap_lock(void *unused)
{
	usleep(100000);
	return mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* It gives the process some time in any recording. */
static void *tick(void *unused)
{
	while (!usleep(100000))
		;
	return NULL;
}

/* An ordinary fault would drop the lock while it waits. */
static void fault(int fd)
{
	int memory = open("/proc/self/mem", O_RDONLY);
	void *page = map(fd);
	pthread_t thread;
	char byte;

	pthread_create(&thread, NULL, tick, NULL);
	pthread_create(&thread, NULL, want_mmap_lock, NULL);
	if (pread(memory, &byte, 1, (off_t)page) == 1)
		errx(1, "the read did not block");
}

int main(int argc, char **argv)
{
	int fd = argc == 4 ? open(argv[1], O_RDONLY) : -1;

	if (fd < 0 || open(argv[2], O_RDONLY) < 0)
		err(1, "usage: fuse_client FILE GATE HOW");
	if (!strcmp(argv[3], "fault"))
		fault(fd);
	else if (map(fd) != MAP_FAILED)
		pause();
	return 1;
}
