/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope's parallelism over time, in as many columns as a screen has room for. */
#ifndef WPLAT_ANALYSIS_TIMELINE_STRIP_H
#define WPLAT_ANALYSIS_TIMELINE_STRIP_H

#include "analysis/timeline/timeline.h"

#define STRIP_MAX_COLUMNS 512

struct strip {
	u32 count;
	u32 peak;    /* the top of the scale */
	u64 from_ns; /* from the start of the recording */
	u64 to_ns;
	float columns[STRIP_MAX_COLUMNS]; /* threads running, on average */
};

/* The latest intervals of a live view, for each scope that ran in one. All zeros is empty. */
struct strip_history {
	struct interner names;
	VEC(struct scope_history *) scopes; /* by name */
	u64 count;
	u64 began;
	u64 ends[STRIP_MAX_COLUMNS +
		 1]; /* a ring: of each interval, after the start of the first */
};

void strip_of_timeline(struct strip *strip, const struct timeline *timeline, u64 began, u32 width);
/* One column for each interval, so there may be fewer than @width. */
void strip_of_history(struct strip *strip, const struct strip_history *history, const char *scope,
		      u32 width);
/* How many of the @steps up to its peak a column fills. Any time at all fills one. */
u32 strip_height(const struct strip *strip, u32 column, u32 steps);
/* Whether the column's average, rounded, is in @ranges. No ranges take all. */
bool strip_is_selected(const struct strip *strip, u32 column, const range_vec *ranges);

/* Adds the interval that @rec covers, and forgets the scopes that have ended. */
void strip_history_add(struct strip_history *history, const struct recording *rec);
void strip_history_deinit(struct strip_history *history);

#endif
