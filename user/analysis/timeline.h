/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope over time: how many threads ran, and its steps side by side in lanes. */
#ifndef WPLAT_ANALYSIS_TIMELINE_H
#define WPLAT_ANALYSIS_TIMELINE_H

#include "analysis/selection.h"

/* One run of a step, as far as it lies in the scope. */
struct bar {
	const struct step *step;
	u64 start;
	u64 end;
	u32 lane;
	struct weight weight;
};

struct timeline {
	const struct scope *scope;
	u64 start;
	u64 end;
	u64 bucket_ns;
	u64_vec cpu_ns;	      /* in each bucket of time */
	VEC(struct bar) bars; /* in the order of their starts */
	u32 nr_lanes;
};

/* One for each selected scope. A bucket is a round number of milliseconds. */
struct timeline *timelines_create(struct selection *selection, u32 most_buckets);
void timelines_destroy(struct timeline *timelines, const struct selection *selection);
/* Cuts a slice of its scope by bucket. */
void timeline_for_each_part(const struct timeline *timeline, const struct slice *slice,
			    slice_visitor *visit, void *context);

/* One past the last bucket gives the end. */
static inline u64 timeline_bucket_start(const struct timeline *timeline, size_t bucket)
{
	return MIN(timeline->start + bucket * timeline->bucket_ns, timeline->end);
}

/* The average number of threads running in a bucket. */
double timeline_parallelism(const struct timeline *timeline, size_t bucket);

#endif
