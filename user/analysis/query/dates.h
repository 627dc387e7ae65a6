/* SPDX-License-Identifier: GPL-2.0-only */
/* From the wall clock to the clock of a recording that has at least two breaks. */
#ifndef WPLAT_ANALYSIS_QUERY_DATES_H
#define WPLAT_ANALYSIS_QUERY_DATES_H

#include "store/breaks.h"

/* A date that was not recorded has the time of the break that skips it. */
struct dated_time {
	u64 date;
	u64 time;    /* it may lie outside the recording, and wrap below 0 */
	size_t part; /* the index of the break that it follows */
};

struct dated_time dates_at(const struct recording *rec, u64 time);
/* Where the clock was set back a date comes twice. This takes the later. */
struct dated_time dates_find(const struct recording *rec, u64 date);
/* The time at which the wall clock first reaches @date, from @start on. */
u64 dates_find_after(const struct recording *rec, struct dated_time start, u64 date);
/* The time that comes @ns after @start, of which the gaps take their share. */
u64 dates_advance(const struct recording *rec, struct dated_time start, u64 ns);

#endif
