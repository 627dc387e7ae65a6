/* SPDX-License-Identifier: GPL-2.0-only */
/* When a scope was idle. Only the long gaps have a known place. */
#ifndef WPLAT_ANALYSIS_GAPS_H
#define WPLAT_ANALYSIS_GAPS_H

#include "analysis/causes.h"

struct gap {
	u64 start;
	u64 end;
	enum cause cause; /* of most of it */
	u32 comm;	  /* a string, as is the next; 0 for the gap at the scope's end */
	u32 waker;
};

typedef VEC(struct gap) gap_vec;

/* One list for each of the recording's scopes, in time order. */
gap_vec *gaps_create(const struct recording *rec);
void gaps_destroy(gap_vec *gaps, const struct recording *rec);
/* The short gaps count as spread evenly over the time outside the long ones. */
u64 gaps_idle_between(const gap_vec *gaps, const struct scope *scope, u64 from, u64 to);

#endif
