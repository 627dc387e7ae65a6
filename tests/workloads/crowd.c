// SPDX-License-Identifier: GPL-2.0-only
/* crowd N: has N more threads alive at once, each of which has run, and then exits. */
#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Far less than the C library would give a thread. */
#define STACK_BYTES 512

static atomic_long arrived;

static int arrive(void *unused)
{
	arrived++;
	for (;;)
		syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
	return 0;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	char *stacks = calloc(count + 1, STACK_BYTES);

	/* The first call goes through the dynamic linker, which needs a real stack. */
	syscall(SYS_gettid);
	for (long i = 1; i <= count; i++)
		if (clone(arrive, stacks + i * STACK_BYTES,
			  CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
			  NULL) < 0)
			err(1, "thread %ld", i);
	while (arrived < count)
		sched_yield();
	_exit(0);
}
