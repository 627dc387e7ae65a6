// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: jit STEP... Prints its process id. A step is "run", which runs generated code, "memfd",
 * which moves that code into a file in memory, "trampoline", which swaps it for code like Python's,
 * or a name to list for it in /tmp/perf-PID.map.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

static const unsigned char code[] = {
	0x55,			      /* push %rbp */
	0x48, 0x89, 0xe5,	      /* mov %rsp, %rbp */
	0xb9, 0x00, 0x00, 0x10, 0x00, /* mov $0x100000, %ecx */
	0xff, 0xc9,		      /* 1: dec %ecx */
	0x75, 0xfc,		      /* jnz 1b */
	0x5d,			      /* pop %rbp */
	0xc3,			      /* ret */
};

/* Calls its argument, with no frame pointer and no unwind rules. */
static const unsigned char trampoline[sizeof(code)] = {
	0x48, 0x83, 0xec, 0x08, /* sub $8, %rsp */
	0xff, 0xd7,		/* call *%rdi */
	0x48, 0x83, 0xc4, 0x08, /* add $8, %rsp */
	0xc3,			/* ret */
};

static void *generate(int fd)
{
	void *page;

	if (fd >= 0 && ftruncate(fd, sizeof(code)))
		abort();
	page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
		    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
	return memcpy(page, code, sizeof(code));
}

static void list(const void *page, const char *name)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	fprintf(map, "%lx %zx %s\n", (unsigned long)page, sizeof(code), name);
	fclose(map);
}

KEPT static void interpret(void)
{
	BURN(10);
}

KEPT static void run(void (*generated)(void (*)(void)))
{
	for (long end = cpu_ms() + 200; cpu_ms() < end;)
		generated(interpret);
}

int main(int argc, char **argv)
{
	void *page = generate(-1);

	printf("%d\n", getpid());
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "run"))
			run(page);
		else if (!strcmp(argv[i], "memfd"))
			page = generate(memfd_create("code", 0));
		else if (!strcmp(argv[i], "trampoline"))
			memcpy(page, trampoline, sizeof(trampoline));
		else
			list(page, argv[i]);
	}
	return 0;
}
