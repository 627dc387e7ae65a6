/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the peak resident memory of processes while they live: by their exit record it is gone. */
#ifndef WPLAT_CAPTURE_PERF_PEAK_MEMORY_H
#define WPLAT_CAPTURE_PERF_PEAK_MEMORY_H

#include "capture/perf/thread_table.h"

/* All zeros is one that is switched off. */
struct peak_memory {
	bool enabled;
	struct map watched; /* by pid */
	u64 next_poll;
};

/* At a fork or an exec. What was read before is dropped: it may be the parent's memory. */
void peak_memory_watch(struct peak_memory *peaks, u32 pid, u64 time);
void peak_memory_poll(struct peak_memory *peaks, const struct thread_table *table, u64 now);
/* At its exit. Returns the latest reading in KiB, or 0 if there was none. */
u32 peak_memory_take(struct peak_memory *peaks, u32 pid);
void peak_memory_deinit(struct peak_memory *peaks);

#endif
