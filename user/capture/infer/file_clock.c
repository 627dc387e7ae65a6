// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "capture/infer/file_clock.h"

#define OFFSET_PRECISION (NS_PER_MS / 10)
#define OFFSET_TRIES 4

static s64 ask(int (*question)(clockid_t clock, struct timespec *answer), clockid_t clock)
{
	struct timespec answer;

	question(clock, &answer);
	return answer.tv_sec * (s64)NS_PER_S + answer.tv_nsec;
}

s64 file_clock_now(void)
{
	return ask(clock_gettime, CLOCK_REALTIME_COARSE);
}

/* At each tick, the clock is set to a time that is up to a tick old already. */
s64 file_clock_lag(void)
{
	return 2 * ask(clock_getres, CLOCK_REALTIME_COARSE);
}

/* Being preempted between the two clocks would make it wrong by as long. */
s64 file_clock_offset(void)
{
	for (int tries = 1;; tries++) {
		u64 before = clock_now();
		s64 real = ask(clock_gettime, CLOCK_REALTIME);
		u64 after = clock_now();

		if (after - before < OFFSET_PRECISION || tries == OFFSET_TRIES)
			return real - (s64)after;
	}
}
