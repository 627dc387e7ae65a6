// SPDX-License-Identifier: GPL-2.0-only
/* Spends its time two levels of inlining down. The tests find lines by their comments. */
#include "burn.h"

#ifndef MS
#define MS 150
#endif

INLINED void inner(void)
{
	BURN(MS); /* in inner */
}

INLINED void outer(void)
{
	inner(); /* in outer */
	STAY();
}

KEPT static void host(void)
{
	outer(); /* in host */
	STAY();
}

int main(void)
{
	host(); /* in main */
	return 0;
}
