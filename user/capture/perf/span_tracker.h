/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the hits of probes into spans, with the times that the switches and wake-ups give. */
#ifndef WPLAT_CAPTURE_PERF_SPAN_TRACKER_H
#define WPLAT_CAPTURE_PERF_SPAN_TRACKER_H

#include "capture/perf/probe_events.h"
#include "capture/perf/sched_tracker.h"

struct span_tracker *span_tracker_create(struct sched_tracker *sched);
void span_tracker_destroy(struct span_tracker *tracker);

/* Returns whether the thread is in the target. ->cpu must be set. */
bool span_tracker_hit(struct span_tracker *tracker, const struct probe_place *place,
		      const struct perf_record *hit);
/* Hits may be missing from now until @until. */
void span_tracker_begin_loss(struct span_tracker *tracker, u64 until);
void span_tracker_count_lost_hits(struct span_tracker *tracker, u64 count);

/* The rest do nothing for a NULL @tracker. The thread had left at ->left, and was ready at @ready. */
void span_tracker_resume(struct span_tracker *tracker, struct thread *thread, u64 ready, u64 time);
void span_tracker_exec(struct span_tracker *tracker, struct thread *thread, u64 time);
/* It has exited, or is being forgotten. */
void span_tracker_end_thread(struct span_tracker *tracker, struct thread *thread, u64 time);
/* Adds the losses since the last one. The final one reports the spans that are open. */
void span_tracker_checkpoint(struct span_tracker *tracker, u64 time, bool final);

#endif
