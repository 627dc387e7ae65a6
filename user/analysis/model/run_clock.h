/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A clock that stands still whenever a thread is known not to run: during its recorded waits, or
 * failing those, during its scope's idle gaps. Time that is laid out on it never lands in either.
 */
#ifndef WPLAT_ANALYSIS_MODEL_RUN_CLOCK_H
#define WPLAT_ANALYSIS_MODEL_RUN_CLOCK_H

#include "store/recording.h"

struct pause {
	u32 owner; /* of the clock */
	u64 start;
	u64 end;
	u64 reading; /* of the clock meanwhile */
};

/* Its pauses are in order, and do not overlap. */
struct run_clock {
	const struct pause *at;
	size_t count;
};

/* The clocks of a recording that was opened with details. */
struct run_clocks {
	const struct recording *rec;
	bool by_account; /* every wait was recorded */
	VEC(struct pause) pauses;
	u32 *first;  /* by owner, which is a scope or else the number of scopes plus an account */
	u64 *closed; /* by account: when its thread ended or went on to another */
};

struct run_clocks *run_clocks_create(const struct recording *rec);
void run_clocks_destroy(struct run_clocks *clocks);
struct run_clock run_clock_of_scope(const struct run_clocks *clocks, u32 scope);
struct run_clock run_clock_of_account(const struct run_clocks *clocks, u32 account);

u64 run_clock_read(struct run_clock clock, u64 time);
/* The last time at which it shows @reading. */
u64 run_clock_time(struct run_clock clock, u64 reading);

/* For how long it goes between two times. */
static inline u64 run_clock_between(struct run_clock clock, u64 from, u64 to)
{
	return to > from ? run_clock_read(clock, to) - run_clock_read(clock, from) : 0;
}

#endif
