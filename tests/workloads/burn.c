// SPDX-License-Identifier: GPL-2.0-only
/*
 * burn SECONDS [WORD...]: uses that much CPU time. Unlike play's spin, it takes longer when it must
 * share its CPU. The words only give its step a name.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double cpu_seconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: burn SECONDS [WORD...]");
	while (cpu_seconds() < strtod(argv[1], NULL)) {
#ifdef __x86_64__
		__builtin_ia32_pause(); /* keeps an emulator's turns short */
#endif
		for (volatile int i = 0; i < 20000; i++)
			;
	}
	return 0;
}
