// SPDX-License-Identifier: GPL-2.0-only
/* Two static functions, each just after one that keeps its symbol when the program is stripped. */
#include "burn.h"

void before_first(void);
void before_second(void);

KEPT void before_first(void)
{
}

KEPT static void first(void)
{
	BURN(50);
	BURN(50);
}

KEPT void before_second(void)
{
}

KEPT static void second(void)
{
	BURN(50);
	BURN(50);
}

int main(void)
{
	first();
	second();
	return 0;
}
