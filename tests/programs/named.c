// SPDX-License-Identifier: GPL-2.0-only
/* Usage: named MILLISECONDS. Spends them in a function whose symbol is NAME. Also a library. */
#include "burn.h"

#ifndef NAME
#define NAME "work"
#endif

void work(long ms) __asm__(NAME);
void enter(long ms);

KEPT void work(long ms)
{
	BURN(ms);
}

KEPT void enter(long ms)
{
	work(ms);
	STAY();
}

int main(int argc, char **argv)
{
	enter(number(argv[1]));
	return 0;
}
