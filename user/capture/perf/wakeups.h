/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes the scheduler's tracepoint for wake-ups, and reads its samples. */
#ifndef WPLAT_CAPTURE_PERF_WAKEUPS_H
#define WPLAT_CAPTURE_PERF_WAKEUPS_H

#include "capture/event/tracepoint.h"
#include "capture/perf/kernel_sites.h"
#include "capture/perf/thread_table.h"

/* All zeros is for a recording that sees none. */
struct wakeups {
	u64 tracepoint; /* its id */
	struct tracepoint_field flags;
	struct tracepoint_field tid;
	struct map outsiders; /* by tid: the name of a waker that is not in the thread table */
};

/* Returns false, and leaves all zeros, if the format lacks a field. */
bool wakeups_read_format(struct wakeups *wakeups, const char *format);
/* Leaves all zeros if tracefs cannot be read, or if the kernel's thread ids are not ours. */
void wakeups_find_tracepoint(struct wakeups *wakeups);
/* Notes it in the thread that was woken, if that is one of the target's. */
void wakeups_take(struct wakeups *wakeups, const struct thread_table *table,
		  const struct kernel_sites *sites, const struct perf_record *sample);
/* The same, for a caller that has found that thread. */
void wakeups_note(struct wakeups *wakeups, const struct thread_table *table,
		  const struct kernel_sites *sites, const struct perf_record *sample,
		  struct thread *woken);
/* Any outsider may have changed its name. This frees all. */
void wakeups_forget_names(struct wakeups *wakeups);

#endif
