/* SPDX-License-Identifier: GPL-2.0-only */
/* When a scope was idle. Only the long gaps have a known place. */
#ifndef WPLAT_ANALYSIS_MODEL_GAPS_H
#define WPLAT_ANALYSIS_MODEL_GAPS_H

#include "analysis/model/causes.h"
#include "analysis/model/stalls.h"

struct gap {
	u64 start;
	u64 end;
	enum cause cause; /* of most of it */
	u32 comm;	  /* a string, as is the next; 0 if no thread is named for it */
	u32 waker;
	u32 object;
};

typedef VEC(struct gap) gap_vec;

/* One list for each of the recording's scopes, in time order. */
gap_vec *gaps_create(const struct stalls *stalls);
void gaps_destroy(gap_vec *gaps, const struct recording *rec);

#endif
