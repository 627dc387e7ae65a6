/* SPDX-License-Identifier: GPL-2.0-only */
/* What `wplat spans` shows, for each scope and name. */
#ifndef WPLAT_ANALYSIS_SPANS_REPORT_H
#define WPLAT_ANALYSIS_SPANS_REPORT_H

#include "analysis/query/span_groups.h"
#include "analysis/spans/cause.h"

/* Bucket k has the lengths from span_bucket_start(k): 0, and then 1, 2 and 5 times a power of ten. */
#define NR_SPAN_BUCKETS 49

enum span_percentile {
	SPAN_P50,
	SPAN_P90,
	SPAN_P99,
	SPAN_P999,
	SPAN_MAX,
	NR_SPAN_PERCENTILES
};

struct percentile_info {
	const char *title;
	const char *field;
	u32 permille;
};

extern const struct percentile_info span_percentiles[NR_SPAN_PERCENTILES];

/* Whether the slow ones were compared with the typical ones, or why not. */
enum span_verdict {
	SPANS_COMPARED,
	SPANS_TOO_FEW,
	SPANS_ALIKE,	/* the slow ones are hardly longer */
	SPANS_NOT_KEPT, /* the slow ones were only counted */
};

/* A span that is looked into. */
struct span_member {
	struct span span;
	u32 nr_slow; /* how many of the slow ones it stands for, which can be none */
	bool is_typical;
};

struct single_span {
	struct span span;
	u32 comm; /* a string */
	bool has_cause;
	struct span_cause cause; /* what it has most of, beyond the typical; with its own times */
};

typedef VEC(struct single_span) single_span_vec;

struct span_summary {
	const struct span_group *group;
	double per_second;
	u64 percentiles[NR_SPAN_PERCENTILES];
	u64 buckets[NR_SPAN_BUCKETS];

	/* These are set by span_members_choose(). */
	enum span_verdict verdict;
	struct span_times slow;
	u64 nr_slow_counted; /* more slow ones, of which only the length is known */
	u64 slow_from_ns;
	struct span_times typical; /* of a sample of them */
	VEC(struct span_member) members;
	single_span_vec longest;
	single_span_vec unfinished; /* the longest that were open at the stop */

	/* And these by span_report_explain(). */
	s64 added_ns;	       /* the slow ones' time, less that of as many typical ones */
	span_cause_vec causes; /* the most added time first */
	s64 other_added_ns;
};

struct span_report {
	struct selection *selection;
	struct span_groups groups;
	VEC(struct span_summary) summaries; /* one for each group */
};

/* Counts, percentiles and histograms. It reads no waits or samples. */
void span_report_init(struct span_report *report, struct selection *selection);
void span_report_deinit(struct span_report *report);

u64 span_bucket_start(u32 bucket);

/* The index of the first summary of that scope, or of a later one. */
static inline size_t span_report_first_of(const struct span_report *report, u32 place)
{
	return vec_count_leading(summary, &report->summaries, summary->group->place < place);
}

/* One that is within a fifth of a typical length needs no explaining. */
static inline bool span_stands_out(u64 length_ns, u64 typical_ns)
{
	return length_ns > typical_ns + typical_ns / 5;
}

static inline struct span_times span_times_average(struct span_times sum)
{
	u64 count = MAX(sum.count, 1);

	return (struct span_times){ 1, sum.length_ns / count, sum.running_ns / count,
				    sum.runnable_ns / count, sum.blocked_ns / count };
}

#endif
