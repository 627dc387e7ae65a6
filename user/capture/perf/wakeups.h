/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes the scheduler's tracepoint for wake-ups, and reads its samples. */
#ifndef WPLAT_CAPTURE_PERF_WAKEUPS_H
#define WPLAT_CAPTURE_PERF_WAKEUPS_H

#include "capture/perf/kernel_sites.h"
#include "capture/perf/thread_table.h"

/* All zeros is for a recording that sees none. */
struct wakeups {
	u64 tracepoint; /* its id */
	/* Where a sample's raw data has these. */
	u32 flags_at;
	u32 tid_at;
	struct map outsiders; /* by tid: the name of a waker that is not in the thread table */
};

/* Leaves all zeros if tracefs cannot be read, or if the kernel's thread ids are not ours. */
void wakeups_find_tracepoint(struct wakeups *wakeups);
/* Notes it in the thread that was woken, if that is one of the target's. */
void wakeups_take(struct wakeups *wakeups, const struct thread_table *table,
		  const struct kernel_sites *sites, const struct perf_record *sample);
/* Any outsider may have changed its name. This frees all. */
void wakeups_forget_names(struct wakeups *wakeups);

#endif
