/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope over time: how many threads ran, and its steps side by side in lanes. */
#ifndef WPLAT_ANALYSIS_TIMELINE_TIMELINE_H
#define WPLAT_ANALYSIS_TIMELINE_TIMELINE_H

#include "analysis/model/gaps.h"
#include "analysis/query/table.h"

/* One run of a step, as far as it lies in the scope. */
struct bar {
	const struct step *step;
	u64 start;
	u64 end;
	u32 lane;
	struct costs cost;
};

struct timeline {
	const struct scope *scope;
	u64 start;
	u64 end;
	u64 bucket_ns;
	u64_vec cpu_ns;	      /* in each bucket, without the time that has no place */
	VEC(struct bar) bars; /* in the order of their starts */
	u32 nr_lanes;
};

struct timelines {
	struct selection *selection;
	struct timeline *at; /* by place */
	struct grid grid;    /* a bucket is a round number of milliseconds */
	struct table cells;  /* time by bucket, reach, run of a step and command */
	struct map bars;     /* from a place and a run of a step to the index of its bar + 1 */
	gap_vec *gaps;	     /* for each of the recording's scopes */
};

void timelines_init(struct timelines *timelines, struct selection *selection, u32 most_buckets);
void timelines_deinit(struct timelines *timelines);
/* The index + 1 of the bar that has the account's time, or 0. */
u32 timelines_bar_of(const struct timelines *timelines, u32 place, const struct account *account);
u32 timelines_bar_of_step(const struct timelines *timelines, u32 place, const struct step *step);
/* Those of its cells: times, and samples too if their event is no clock. */
u32 timelines_metrics(const struct recording *rec);

/* One past the last bucket gives the end. */
static inline u64 timeline_bucket_start(const struct timeline *timeline, size_t bucket)
{
	return MIN(timeline->start + bucket * timeline->bucket_ns, timeline->end);
}

/* The part of a bucket that lies in recorded gaps, by the clock of its scope. */
u64 timeline_known_idle(const struct timeline *timeline, struct run_clock clock, size_t bucket);
/* The average number of threads running in a bucket. */
double timeline_parallelism(const struct timeline *timeline, size_t bucket);

#endif
