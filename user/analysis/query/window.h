/* SPDX-License-Identifier: GPL-2.0-only */
/* A stretch of a recording, as a user asks for it. */
#ifndef WPLAT_ANALYSIS_QUERY_WINDOW_H
#define WPLAT_ANALYSIS_QUERY_WINDOW_H

#include "store/breaks.h"

enum moment_kind {
	MOMENT_OFFSET,	    /* from the recording's start, plus a fraction of its length */
	MOMENT_LATER,	    /* an end, so long after the start of the stretch */
	MOMENT_DATE,	    /* since 1970, in UTC */
	MOMENT_TIME_OF_DAY, /* since midnight, on whichever day the recording has it */
};

struct moment {
	u64 ns;
	double fraction;
	enum moment_kind kind;
	bool has_zone; /* a time of day without one is in the reader's */
	int zone_s;    /* east of UTC */
};

struct window {
	bool given;
	struct moment from;
	struct moment to;
};

/* Fails if none of the recording lies inside. Without a window, it gives all its time. */
struct error *window_resolve(const struct window *window, const struct recording *rec, u64 *from,
			     u64 *to);

#endif
