/* SPDX-License-Identifier: GPL-2.0-only */
/* A stretch of a recording, as a user asks for it. */
#ifndef WPLAT_ANALYSIS_WINDOW_H
#define WPLAT_ANALYSIS_WINDOW_H

#include "store/recording.h"

/* A time from the recording's start, or a fraction of its length. */
struct moment {
	u64 ns;
	double fraction;
};

struct window {
	bool given;
	struct moment from;
	struct moment to;
};

/* Fails if none of the recording lies inside. Without a window, it gives all time. */
struct error *window_resolve(const struct window *window, const struct recording *rec, u64 *from,
			     u64 *to);

#endif
