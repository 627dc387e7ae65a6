// SPDX-License-Identifier: GPL-2.0-only
/*
 * Spends its time in three PLT entries. A real call is through one too quickly to be sampled, so
 * each entry's slot is made to point back at the entry, until a timer ends the loop.
 */
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "burn.h"

/* The bytes of a call instruction that is never run. */
#define CALL_TO(name)                                                                       \
	({                                                                                  \
		char *call;                                                                 \
		__asm__("jmp 2f; 1: call " name "@PLT; 2: lea 1b(%%rip), %0" : "=r"(call)); \
		call;                                                                       \
	})

static sigjmp_buf escape;

static void expire(int signal)
{
	siglongjmp(escape, 1);
}

static char *target_of(char *displacement)
{
	int distance;

	memcpy(&distance, displacement, sizeof(distance));
	return displacement + sizeof(distance) + distance;
}

KEPT static void spin_in(char *call)
{
	char *entry = target_of(call + 1);
	void **slot = (void **)target_of((char *)memmem(entry, 16, "\xff\x25", 2) + 2);
	void *saved = *slot;

	mprotect((char *)slot - (size_t)slot % 4096, 4096, PROT_READ | PROT_WRITE);
	if (!sigsetjmp(escape, 1)) {
		setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 30000 }, NULL);
		*slot = entry;
		((void (*)(void))entry)();
	}
	*slot = saved;
}

int main(void)
{
	sigaction(SIGVTALRM, &(struct sigaction){ .sa_handler = expire }, NULL);
	spin_in(CALL_TO("strspn"));
#ifndef STATIC
	spin_in(CALL_TO("abs"));
	/* Taking its address moves a function's entry to .plt.got. */
	__asm__ volatile("" : : "r"(labs));
	spin_in(CALL_TO("labs"));
#endif
	return 0;
}
