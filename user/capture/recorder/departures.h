/* SPDX-License-Identifier: GPL-2.0-only */
/* When to forget a task whose end may never be reported. */
#ifndef WPLAT_CAPTURE_RECORDER_DEPARTURES_H
#define WPLAT_CAPTURE_RECORDER_DEPARTURES_H

#include <errno.h>
#include <signal.h>

#include "util/base.h"

#define FEW_ARRIVALS 256

/* It spreads the cost of asking the kernel about each entry of a table over the new ones. */
struct departures {
	size_t nr_arrived; /* since the kernel was last asked */
	size_t nr_stayed;  /* then */
};

static inline bool departures_should_ask(struct departures *departures)
{
	if (departures->nr_arrived < MAX(departures->nr_stayed, FEW_ARRIVALS))
		return false;
	*departures = (struct departures){};
	return true;
}

static inline bool task_has_gone(u32 tid)
{
	return kill((pid_t)tid, 0) && errno == ESRCH;
}

/* Whether the checkpoint at @time has had the last of a task that had @gone by then, if not 0. */
static inline bool departure_is_settled(u64 gone, u64 time)
{
	return gone && gone + 2 * NS_PER_S < time;
}

#endif
