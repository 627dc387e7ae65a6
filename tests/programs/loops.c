// SPDX-License-Identifier: GPL-2.0-only
/* One function with a hot loop, a warm one that is inlined into it, and cold code between. */
#include <stdio.h>

#include "burn.h"

#define SPIN(ms) REPEAT(ms, __asm__ volatile("nop; nop; nop; nop"))

INLINED void warm(long ms)
{
	SPIN(ms); /* the warm line */
}

static KEPT void work(long ms)
{
	SPIN(3 * ms); /* the hot line */
	puts("one");
	puts("two");
	puts("three");
	puts("the cold line");
	puts("five");
	puts("six");
	warm(ms);
}

int main(int argc, char **argv)
{
	work(number(argv[1]));
	return 0;
}
