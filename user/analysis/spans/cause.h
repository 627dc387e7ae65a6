/* SPDX-License-Identifier: GPL-2.0-only */
/* Something that spans spend time on. No moment belongs to two. */
#ifndef WPLAT_ANALYSIS_SPANS_CAUSE_H
#define WPLAT_ANALYSIS_SPANS_CAUSE_H

#include "analysis/service/bottleneck.h"

enum span_cause_kind {
	/* What is left of each of a span's three times, after the causes that have names. */
	SPAN_CAUSE_RUNNING,
	SPAN_CAUSE_RUNNABLE,
	SPAN_CAUSE_BLOCKED,
	NR_SPAN_STATES,
	SPAN_CAUSE_FUNCTION = NR_SPAN_STATES,
	SPAN_CAUSE_NEIGHBOUR,
	SPAN_CAUSE_CPU_MAX,
	SPAN_CAUSE_LOCK,
	SPAN_CAUSE_DISK,
	SPAN_CAUSE_WAIT,
	NR_SPAN_CAUSE_KINDS
};

/* Each name is NAME_UNKNOWN unless it is known. Of several, it is the one with the most time. */
struct span_cause {
	enum span_cause_kind kind;
	struct call_site
		site; /* the function; where the thread waited; or what ran around a delay */
	u32 callee;   /* the one inside a function that has most of its time */
	u32 syscall;
	u32 object;
	enum wait_object_kind object_kind;
	bool has_other_objects;
	u32 culprit;	     /* a holder, the thread at the other end, or a neighbour */
	u32 holder_function; /* that it held the lock in */
	u32 through;	     /* the lock that the culprit held, if the first holder waited for it */
	struct occupation occupation; /* of the culprit */

	u64 slow_ns;
	u64 typical_ns; /* of as many typical spans */
	u64 nr_samples; /* of a function, in the slow ones */
	u64 nr_spans;	/* the slow ones of which it is the main cause */
	double percent; /* of all the added time */
};

typedef VEC(struct span_cause) span_cause_vec;

/* Which of a span's three times it is a part of. */
static inline enum span_cause_kind span_cause_state(enum span_cause_kind kind)
{
	if (kind < NR_SPAN_STATES)
		return kind;
	if (kind == SPAN_CAUSE_FUNCTION)
		return SPAN_CAUSE_RUNNING;
	return kind <= SPAN_CAUSE_CPU_MAX ? SPAN_CAUSE_RUNNABLE : SPAN_CAUSE_BLOCKED;
}

static inline s64 span_cause_added(const struct span_cause *cause)
{
	return (s64)(cause->slow_ns - cause->typical_ns);
}

#endif
