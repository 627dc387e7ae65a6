/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds when each CPU begins and ceases to lose records, so that no thread is given that time. */
#ifndef WPLAT_CAPTURE_PERF_LOSSES_H
#define WPLAT_CAPTURE_PERF_LOSSES_H

#include "capture/perf/events.h"
#include "capture/perf/feed.h"

struct perf_losses {
	struct perf_events *events;
	struct perf_feed *feed;
	u64 all_room_at; /* when the drain ended, if it found a loss that no record has told of */
	bool missed_mappings;
};

/* Call these before and after each record is fed and consumed. It is the ring's ->next. */
void perf_losses_before_record(struct perf_losses *losses, struct event_ring *ring);
void perf_losses_after_record(struct perf_losses *losses, struct event_ring *ring);

/*
 * A CPU that runs none of a command's threads writes no record to end its loss. Returns the time,
 * up to @horizon, at which such losses can be ended, or 0. Drain the rings that far, then end them.
 */
u64 perf_losses_silent_end(const struct perf_losses *losses, u64 horizon);
void perf_losses_end_silent(struct perf_losses *losses, u64 time);

/* Reads mappings from /proc if some were lost. The final one counts what no record told of. */
void perf_losses_checkpoint(struct perf_losses *losses, byte_vec *batch);

#endif
