// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: generator STEP... Prints its process id. It has generated code in several slots, numbered
 * from 0, each with two loops.
 *
 * run=SLOT		runs it for 40 ms
 * list=SLOT:NAME	adds a line to /tmp/perf-PID.map
 * truncate, unlink	do that to the map
 * dump, buffered	start a jitdump; with the second, nothing is written out until the exit
 * load=SLOT:NAME	logs the code, with lines 10 and 20 of NAME.src for the loops
 * move=SLOT:SLOT	logs that it has moved
 * remove		removes the jitdump
 * fork			goes on in a child, and waits for that
 * pause		sleeps for as long as it has lived, and 100 ms more
 * wait			prints a line, and reads a byte
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define SLOT_BYTES 64
#define SECOND_LOOP 13
#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, dump)

static const unsigned char code[] = {
	0x55, 0x48, 0x89, 0xe5,				      /* push %rbp; mov %rsp, %rbp */
	0xb9, 0x00, 0x00, 0x08, 0x00, 0xff, 0xc9, 0x75, 0xfc, /* count %ecx down */
	0xb9, 0x00, 0x00, 0x08, 0x00, 0xff, 0xc9, 0x75, 0xfc, /* and again */
	0x5d, 0xc3,					      /* pop %rbp; ret */
};

static char *page, map_path[64], dump_path[64];
static FILE *dump;
static int buffered;
static uint64_t began;

static uint64_t slot(const char *text)
{
	return (uint64_t)page + number(text) * SLOT_BYTES;
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void begin_record(uint32_t kind, size_t size)
{
	PUT(uint32_t, kind, 16 + size);
	PUT(uint64_t, now_ns());
}

static void start_dump(void)
{
	static char buffer[1 << 16];

	snprintf(dump_path, sizeof(dump_path), "jit-%d.dump", getpid());
	dump = fopen(dump_path, "w+");
	setvbuf(dump, buffer, _IOFBF, sizeof(buffer));
	if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		abort();
	PUT(uint32_t, 0x4a695444, 1, 40, 62, 0, getpid());
	PUT(uint64_t, 0, 0);
}

static void load(uint64_t start, const char *name)
{
	begin_record(2, 16 + 2 * 16 + strlen(name) + sizeof(".src") + 2);
	PUT(uint64_t, start, 2, start, 10);
	fprintf(dump, "%s.src%c", name, 0);
	PUT(uint64_t, start + SECOND_LOOP, 20);
	PUT(uint8_t, 0xff, 0);
	begin_record(0, 40 + strlen(name) + 1 + sizeof(code));
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, start, start, sizeof(code), start);
	fprintf(dump, "%s%c", name, 0);
	fwrite(code, sizeof(code), 1, dump);
}

static void move(uint64_t from, uint64_t to)
{
	begin_record(1, 48);
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, to, from, to, sizeof(code), from);
}

static void write_map(const char *mode, uint64_t start, const char *name)
{
	FILE *map = fopen(map_path, mode);

	if (name)
		fprintf(map, "%lx %zx %s\n", start, sizeof(code), name);
	fclose(map);
}

KEPT static void run(void (*generated)(void))
{
	for (long end = cpu_ms() + 40; cpu_ms() < end;)
		generated();
}

static void take(const char *step, const char *first, const char *second)
{
	if (!strcmp(step, "run")) {
		run((void (*)(void))slot(first));
	} else if (!strcmp(step, "list")) {
		write_map("a", slot(first), second);
	} else if (!strcmp(step, "truncate")) {
		write_map("w", 0, NULL);
	} else if (!strcmp(step, "unlink") || !strcmp(step, "remove")) {
		unlink(*step == 'u' ? map_path : dump_path);
	} else if (!strcmp(step, "dump") || !strcmp(step, "buffered")) {
		buffered = *step == 'b';
		start_dump();
	} else if (!strcmp(step, "load")) {
		load(slot(first), second);
	} else if (!strcmp(step, "move")) {
		move(slot(first), slot(second));
	} else if (!strcmp(step, "fork")) {
		if (fork())
			_exit(wait(NULL) < 0);
	} else if (!strcmp(step, "pause")) {
		usleep((now_ns() - began) / 1000 + 100000);
	} else if (strcmp(step, "wait") != 0 || dprintf(1, "waiting\n") < 0 || getchar() < 0) {
		abort();
	}
}

int main(int argc, char **argv)
{
	page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	for (int offset = 0; offset < 4096; offset += SLOT_BYTES)
		memcpy(page + offset, code, sizeof(code));
	began = now_ns();
	dprintf(1, "%d\n", getpid());
	for (int i = 1; i < argc; i++) {
		char *rest = strdupa(argv[i]), *step = strsep(&rest, "="),
		     *first = strsep(&rest, ":");

		snprintf(map_path, sizeof(map_path), "/tmp/perf-%d.map", getpid());
		take(step, first, rest);
		if (dump && !buffered)
			fflush(dump);
	}
	return 0;
}
