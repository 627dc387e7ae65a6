/* SPDX-License-Identifier: GPL-2.0-only */
/* The infos that say what else a perf.data file's samples carry. docs/format.md has their values. */
#ifndef WPLAT_STORE_IMPORTED_H
#define WPLAT_STORE_IMPORTED_H

#include "store/recording.h"

#define HAS_BRANCHES_KEY "branch-samples"
#define HAS_MEMORY_KEY "memory-samples"
#define SCHED_KEY "sched-samples"
#define SCHED_BREAKS_KEY "sched-breaks"

/* Whether its waits come from samples of the scheduler's tracepoints. */
static inline bool recording_has_sched_samples(const struct recording *rec)
{
	return recording_says(rec, SCHED_KEY, "plain") || recording_says(rec, SCHED_KEY, "stacks");
}

#endif
