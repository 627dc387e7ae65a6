/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A tick is a sleep that a timer ended, after which its thread ran for a moment, woke nobody and slept
 * again. It ends no stall: the idle time before it was spent waiting for some other thread.
 */
#ifndef WPLAT_ANALYSIS_MODEL_STALLS_H
#define WPLAT_ANALYSIS_MODEL_STALLS_H

#include "analysis/model/wakeups.h"

struct stalls {
	const struct wakeups *wakeups;
	bool *is_tick;		     /* by the number of a wait */
	struct map owners;	     /* from that of a tick to the wait that its gap was spent on */
	const struct wait **at_ends; /* by scope: the open wait that its last gap was spent on */
};

/* @wakeups must outlive it. A selection has one: see selection_stalls(). */
struct stalls *stalls_create(const struct wakeups *wakeups, const struct programs *programs);
void stalls_destroy(struct stalls *stalls);

/* Whether the thread's latest sleep before @time was a tick. */
bool stalls_ticked_before(const struct stalls *stalls, u32 scope, u32 tid, u64 time);

/* The wait that was really waited for in the gap that @wait ended: itself, unless it is a tick. */
static inline const struct wait *stalls_owner(const struct stalls *stalls, const struct wait *wait)
{
	return map_get_pointer(&stalls->owners, wait_number(stalls->wakeups->rec, wait)) ?: wait;
}

#endif
