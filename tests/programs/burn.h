/* SPDX-License-Identifier: GPL-2.0-only */
/* Spends CPU time in the calling function, however busy the machine is. */
#ifndef WPLAT_TESTS_BURN_H
#define WPLAT_TESTS_BURN_H

#include <stdlib.h>
#include <time.h>

#define INLINED static inline __attribute__((always_inline))
/* A function that stays whole, under its own name. */
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif
/* After a call, so that the call does not become a jump. */
#define STAY() __asm__ volatile("")

INLINED long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

INLINED long number(const char *text)
{
	return strtol(text, NULL, 10);
}

#define REPEAT(ms, statement)                             \
	for (long end = cpu_ms() + (ms); cpu_ms() < end;) \
		for (int turn = 0; turn < 200000; turn++) \
	statement

#define BURN(ms) REPEAT(ms, __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop"))

#endif
