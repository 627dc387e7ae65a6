/* SPDX-License-Identifier: GPL-2.0-only */
/* The change in elapsed time between two recordings, split by sort keys. */
#ifndef WPLAT_ANALYSIS_DIFF_DIFF_H
#define WPLAT_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/span_changes.h"
#include "analysis/query/order.h"

enum trade {
	TRADE_NONE,
	TRADE_CPU_FOR_WALL, /* more CPU time, and less waiting */
	TRADE_WALL_FOR_CPU,
};

struct time_change {
	u64 sides[NR_SIDES];
	s64 ns; /* after, less before */
};

struct delta {
	struct weight sides[NR_SIDES];
	double parallelism[NR_SIDES];
	s64 wall_ns; /* after, less before */
	s64 cpu_ns;
	double wall_percent; /* of what it was before; 0 if that is */
	double cpu_percent;
	enum trade trade;
	/* The idle time in which a step was waited for, and that together with its wall time. */
	struct time_change idle;
	struct time_change elapsed;
};

struct diff_row {
	u32 values[MAX_KEYS]; /* in the order of the keys; a name is an id in the diff's texts */
	u32 former;	      /* the id + 1 of its step's name before, if that was another */
	struct delta delta;
	struct time_change duration; /* of its step */
};

struct diff_scope {
	const struct scope *sides[NR_SIDES];
	VEC(struct diff_row) rows; /* the largest change first */
	struct delta whole;	   /* its wall time is the elapsed time */
	struct delta idle;
	struct delta other_idle; /* the part of that which no row has */
	struct delta crowded;	 /* the part in which a thread was ready, and had no CPU */
	bool skewed;		 /* by a change in that */
	struct delta small;	 /* the rows under the limit */
	size_t nr_small;
	struct delta sum; /* of the rows, the other idle time and the small ones */
	span_change_vec spans;
};

struct diff {
	struct selection *sides[NR_SIDES];
	struct key_list keys;
	double percent_limit; /* of the earlier elapsed time, or CPU time */
	bool by_cpu;	      /* rows go by their change in CPU time */

	struct interner texts;
	bool counts_events; /* on both sides, and they lie in the place of CPU time */
	bool charges_idle;  /* as a profile by step does */
	struct span_report spans[NR_SIDES];
	VEC(struct diff_scope) scopes;
	u32_vec alone[NR_SIDES]; /* the places of the scopes that the other recording lacks */
};

static inline u64 magnitude(s64 change)
{
	return change < 0 ? -(u64)change : (u64)change;
}

/* It needs recordings with details. Set the first four fields, and zero the rest. */
void diff_compute(struct diff *diff);
void diff_deinit(struct diff *diff);
struct delta delta_between(struct weight before, struct weight after);

/* A key's value as it holds in any recording: a number, or an id in @texts. */
u32 diff_shared_value(struct interner *texts, const struct selection *selection, enum key key,
		      u32 value);
/* A scope's name, without a process's id, and how many of that name have been @seen before it. */
u64 diff_scope_identity(struct interner *texts, const struct selection *selection, u32 place,
			struct map *seen);
/* For each of its scopes, the idle time in which a thread was ready. The caller frees it. */
u64 *diff_crowded_times(const struct recording *rec);
/* Whether so large a change in that time is worth a warning. */
bool diff_crowding_skews(double change_ns, double elapsed_ns);

#endif
