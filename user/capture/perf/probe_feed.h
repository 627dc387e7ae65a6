/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the probes' rings into the span tracker, and finds where they lost hits. */
#ifndef WPLAT_CAPTURE_PERF_PROBE_FEED_H
#define WPLAT_CAPTURE_PERF_PROBE_FEED_H

#include "capture/perf/span_tracker.h"

/* All zeros is one that has no probes. */
struct probe_feed {
	struct probe_events events;
	struct span_tracker *spans;
	u64 foreign_hits; /* of uprobes, by threads outside the target */
};

bool probe_feed_peek(struct source *source, u64 *time);
void probe_feed_take(struct probe_feed *feed, struct source *source);
/* Counts the losses that no record told of. */
void probe_feed_finish(struct probe_feed *feed);

#endif
