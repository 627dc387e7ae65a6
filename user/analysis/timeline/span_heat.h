/* SPDX-License-Identifier: GPL-2.0-only */
/* Spans counted by when they began and how long they took. */
#ifndef WPLAT_ANALYSIS_TIMELINE_SPAN_HEAT_H
#define WPLAT_ANALYSIS_TIMELINE_SPAN_HEAT_H

#include "analysis/spans/report.h"
#include "analysis/timeline/timeline.h"

struct span_heat {
	u64 column_ns; /* a whole number of the timeline's buckets */
	u32 nr_columns;
	u64_vec counts
		[NR_SPAN_BUCKETS]; /* by column, for each bucket of the histogram that has any */
};

/* One for each of the report's summaries. Spans that were only counted are spread over their time. */
struct span_heat *span_heats_create(const struct span_report *report,
				    const struct timelines *timelines);
void span_heats_destroy(struct span_heat *heats, const struct span_report *report);

#endif
