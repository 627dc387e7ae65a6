// SPDX-License-Identifier: GPL-2.0-only
/* Spins for a moment. It needs no C library, so that it can be built for 32 bits anywhere. */
#include <stdnoreturn.h>

noreturn void enter(void) __asm__("_start");

static __attribute__((noinline)) void spin(void)
{
	for (int turn = 0; turn < 300000000; turn++)
		__asm__ volatile("");
}

noreturn void enter(void)
{
	spin();
	for (;;)
		__asm__ volatile("int $0x80" : : "a"(1), "b"(0)); /* exit(0) */
}
