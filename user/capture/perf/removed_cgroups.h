/* SPDX-License-Identifier: GPL-2.0-only */
/* No perf record tells of a cgroup's removal, and a long session cannot keep every scope. */
#ifndef WPLAT_CAPTURE_PERF_REMOVED_CGROUPS_H
#define WPLAT_CAPTURE_PERF_REMOVED_CGROUPS_H

#include "capture/perf/sched_tracker.h"

/* Ends, at @time, each scope whose cgroup has no threads and is no longer there. */
void removed_cgroups_end_scopes(struct sched_tracker *tracker, const char *mount, u64 time);

#endif
