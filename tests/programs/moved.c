// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: moved HOW MILLISECONDS [LIBRARY]. Puts a copy in the place of its own code, or of that of
 * a build of named.c, prints a line, and runs there. HOW is where the copy is:
 *
 * anonymous	in anonymous memory
 * file		in a file in memory, as with hugetlbfs
 * unloaded	in anonymous memory, after the library has gone; it only runs a loop there
 * leaderless	nowhere, but the main thread has exited
 *
 * It then sleeps for LINGER seconds, if that variable is set.
 */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#define CODE (PROT_READ | PROT_EXEC)

static void (*entry)(long ms);
static char *text;
static size_t size;
static long duration;

KEPT static void work(long ms)
{
	BURN(ms);
}

KEPT static void enter(long ms)
{
	work(ms);
	STAY();
}

/* It refers to nothing, so it runs anywhere. */
KEPT static void count(long turns)
{
	while (turns--)
		STAY();
}

static int find_text(struct dl_phdr_info *object, size_t unused, void *context)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		size_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (size_t)entry - start < segment->p_memsz) {
			text = (char *)(start & -getpagesize());
			size = start + segment->p_memsz - (size_t)text;
		}
	}
	return 0;
}

static int move_to_file(void)
{
	int fd = memfd_create("text", 0);

	return write(fd, text, size) < 0 ||
	       mmap(text, size, CODE, MAP_PRIVATE | MAP_FIXED, fd, 0) != text;
}

/* The kernel reports the change of protection, and not the move. */
static int move_to_anonymous(void)
{
	char *copy = mmap(NULL, size, CODE | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, text, size);
	return mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) != text ||
	       mprotect(text, size, CODE);
}

static int generate_in_place_of(void *library)
{
	if (!library || dlclose(library) ||
	    mmap(text, size, CODE | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
		    text)
		return 1;
	memcpy(entry, count, 32);
	duration *= 1000000;
	return 0;
}

KEPT static void *run(void *first_thread)
{
	if (first_thread)
		pthread_join((pthread_t)first_thread, NULL);
	puts("ready");
	fflush(stdout);
	entry(duration);
	STAY();
	return NULL;
}

int main(int argc, char **argv)
{
	void *library = argc > 3 ? dlopen(argv[3], RTLD_NOW) : NULL;
	pthread_t thread;

	entry = library ? (void (*)(long))dlsym(library, "enter") : enter;
	duration = number(argv[2]);
	dl_iterate_phdr(find_text, NULL);
	if (!strcmp(argv[1], "leaderless")) {
		pthread_create(&thread, NULL, run, (void *)pthread_self());
		pthread_exit(NULL);
	}
	if (!strcmp(argv[1], "unloaded") ? generate_in_place_of(library) :
	    !strcmp(argv[1], "file")	 ? move_to_file() :
					   move_to_anonymous())
		return 1;
	run(NULL);
	sleep(number(getenv("LINGER") ?: "0"));
	return 0;
}
