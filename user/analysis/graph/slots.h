/* SPDX-License-Identifier: GPL-2.0-only */
/* What the use of a driver's slots shows about the start of each job. */
#ifndef WPLAT_ANALYSIS_GRAPH_SLOTS_H
#define WPLAT_ANALYSIS_GRAPH_SLOTS_H

#include "analysis/graph/jobs.h"

/* Each is a job that ended before this one started, or 0. */
struct slot_history {
	u32 last_ended; /* the latest of its driver's */
	u32 held_until; /* the latest that ended after its driver had left a slot free */
	u32 freed_by;	/* the latest that ended a time in which its driver had no slot */
	bool is_first;	/* to start after ->last_ended */
	bool is_alone;	/* no other job of its driver was under way */
};

/* One for each job, for the caller to free. */
struct slot_history *slot_histories_create(const struct jobs *jobs);

#endif
