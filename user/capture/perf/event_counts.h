/* SPDX-License-Identifier: GPL-2.0-only */
/* What each sample counts: its period, or with leader sampling, how far each counter has moved. */
#ifndef WPLAT_CAPTURE_PERF_EVENT_COUNTS_H
#define WPLAT_CAPTURE_PERF_EVENT_COUNTS_H

#include "capture/base/sample_counts.h"
#include "capture/perf/records.h"
#include "util/map.h"

struct event_sums {
	u64 nr_samples;
	u64 count;
};

/* All zeros is one that has seen nothing. */
struct event_counter {
	struct map readings;	     /* by counter and thread: the latest value */
	struct map ids;		     /* the kernel's for a counter, to a smaller number */
	VEC(struct event_sums) sums; /* by event */
};

/* Call it for every sample, kept or not, since the next one's deltas begin here. */
void event_counter_read(struct event_counter *counter, const struct perf_record *record,
			struct sample_counts *counts);
/* For a sample that is kept. */
void event_counter_add(struct event_counter *counter, const struct sample_counts *counts);
/* Forgets the readings of threads that are no keys of @threads. */
void event_counter_sweep(struct event_counter *counter, const struct map *threads);
void event_counter_deinit(struct event_counter *counter);

#endif
