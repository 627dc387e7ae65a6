/* SPDX-License-Identifier: GPL-2.0-only */
/* What can be told of a wait from switch records alone: whether the thread was asleep, and not why. */
#ifndef WPLAT_CAPTURE_PERF_SCHED_WAITS_H
#define WPLAT_CAPTURE_PERF_SCHED_WAITS_H

#include "capture/perf/sched_tracker.h"

/* The thread has just got a CPU. With ->off_cpu, even a short wait gets a record. */
void sched_waits_end(struct sched_tracker *tracker, struct thread *thread, u64 time);
/* The recording ends at @time. If the thread is asleep, that gets a record. */
void sched_waits_leave_open(struct sched_tracker *tracker, const struct thread *thread, u64 time);

#endif
