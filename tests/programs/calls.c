// SPDX-License-Identifier: GPL-2.0-only
/* Usage: calls SHAPE MILLISECONDS [DEPTH]. Spends its time under a stack of that shape. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static long ms, depth;

KEPT static void leaf(void)
{
	BURN(ms);
}

/* Its frame is found through a DWARF expression. */
KEPT static void realigned(void)
{
	char block[64] __attribute__((aligned(64)));
	char *more = alloca(ms % 64 + 1);

	USE(block);
	USE(more);
	leaf();
	STAY();
}

KEPT static void chain(void)
{
	realigned();
	STAY();
}

KEPT static int compare(const void *left, const void *right)
{
	leaf();
	return 0;
}

KEPT static void callback(void)
{
	int pair[2] = {};

	qsort(pair, 2, sizeof(int), compare);
}

KEPT __attribute__((noreturn)) static void last_words(void)
{
	leaf();
	_exit(0);
}

/* Its return address is past its own end. */
KEPT static void no_return(void)
{
	last_words();
}

KEPT static void *worker(void *unused)
{
	leaf();
	return NULL;
}

KEPT static void threads(void)
{
	pthread_t thread[2];

	for (int i = 0; i < 2; i++)
		pthread_create(&thread[i], NULL, worker, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(thread[i], NULL);
}

KEPT static void forked(void)
{
	if (!fork())
		last_words();
	wait(NULL);
	STAY();
}

KEPT static void handler(int signal)
{
	last_words();
}

/* The address in its signal frame is its first byte, so one less would be another function's. */
#ifdef __aarch64__
void trap(void);
__asm__(".text; .type trap, %function; trap: .cfi_startproc; udf 0; .cfi_endproc; .size trap, 4");
#else
KEPT __attribute__((naked)) static void trap(void)
{
	__asm__("ud2");
}
#endif

KEPT static void interrupted(void)
{
	sigaction(SIGILL, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	trap();
	STAY();
}

KEPT static void other_stack(void)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	interrupted();
	STAY();
}

KEPT static void vdso(void)
{
	struct timespec now;

	REPEAT(ms, clock_gettime(CLOCK_MONOTONIC_COARSE, &now));
}

KEPT static void descend(long levels)
{
	if (levels > 1)
		descend(levels - 1);
	else
		leaf();
	STAY();
}

KEPT static void recursion(void)
{
	descend(depth);
	STAY();
}

/*
 * When only user mode is sampled, a program's first sample carries all the kernel's time for its
 * exec. Here that sample is taken before the descent.
 */
KEPT static void late_recursion(void)
{
	BURN(ms / 4);
	recursion();
	STAY();
}

/* Its stack is at the bottom of a large block, with nothing to mark where it ends. */
KEPT static void coroutine(void)
{
	static char arena[1 << 20];
	ucontext_t caller, callee;

	getcontext(&callee);
	callee.uc_link = &caller;
	callee.uc_stack = (stack_t){ .ss_sp = memset(arena, 1, sizeof(arena)), .ss_size = 1 << 16 };
	makecontext(&callee, recursion, 0);
	swapcontext(&caller, &callee);
}

KEPT static void large_frame(void)
{
	char *block = memset(alloca(depth), 1, depth);

	USE(block);
	leaf();
	STAY();
}

/* Three parts of the time under one caller, and one under another. */
KEPT static void branches(void)
{
	for (int i = 0; i < 3; i++)
		recursion();
	chain();
	STAY();
}

KEPT static void reading(void)
{
	static char block[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		if (read(fd, block, sizeof(block)) < 0)
			abort();
}

#define SHAPE(function)             \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	void (*run)(void);
} shapes[] = {
	SHAPE(chain),	       SHAPE(callback),	   SHAPE(no_return),   SHAPE(threads),
	SHAPE(forked),	       SHAPE(interrupted), SHAPE(other_stack), SHAPE(vdso),
	SHAPE(recursion),      SHAPE(large_frame), SHAPE(branches),    SHAPE(reading),
	SHAPE(late_recursion), SHAPE(coroutine),
};

int main(int argc, char **argv)
{
	ms = number(argv[2]);
	depth = argc > 3 ? number(argv[3]) : 1;
	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
		if (!strcmp(argv[1], shapes[i].name)) {
			shapes[i].run();
			return 0;
		}
	}
	return 2;
}
