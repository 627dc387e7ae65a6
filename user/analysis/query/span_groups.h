/* SPDX-License-Identifier: GPL-2.0-only */
/* The spans that began in the stretch, added up by scope and name. */
#ifndef WPLAT_ANALYSIS_QUERY_SPAN_GROUPS_H
#define WPLAT_ANALYSIS_QUERY_SPAN_GROUPS_H

#include "analysis/model/lengths.h"
#include "analysis/query/span_source.h"

/* The bits of WPLAT_SPAN_*, by their numbers. */
#define NR_SPAN_MARKS 7

/* Of some spans together. */
struct span_times {
	u64 count;
	u64 length_ns;
	u64 running_ns;
	u64 runnable_ns;
	u64 blocked_ns;
};

struct span_group {
	u32 place;
	u32 kind;
	struct span_times whole; /* partial ones are only in the last two fields */
	struct lengths lengths;
	u64 nr_counted; /* of the whole ones: those that have no record of their own */
	u64 nr_examples;
	u64 nr_partial;
	u64 nr_marked[NR_SPAN_MARKS]; /* a partial one has only its first mark */
};

struct span_groups {
	VEC(struct span_group) all; /* by place and kind; only those that have any span */
	struct map index;	    /* from those two, to one of them + 1 */
};

void span_groups_init(struct span_groups *groups, struct selection *selection);
void span_groups_deinit(struct span_groups *groups);
/* Its index + 1, or 0. */
u32 span_groups_find(const struct span_groups *groups, u32 place, u32 kind);
/* How many of its spans --slowest asks for. */
u64 span_group_nr_slowest(const struct span_group *group, const struct span_filter *filter);

static inline void span_times_add(struct span_times *sum, const struct span *span)
{
	sum->count++;
	sum->length_ns += span->length_ns;
	sum->running_ns += span->running_ns;
	sum->runnable_ns += span->runnable_ns;
	sum->blocked_ns += span->blocked_ns;
}

#endif
