/* SPDX-License-Identifier: GPL-2.0-only */
/* What a counter's reading means. */
#ifndef WPLAT_ANALYSIS_MODEL_SCALING_H
#define WPLAT_ANALYSIS_MODEL_SCALING_H

#include "store/counts.h"

struct scaled_count {
	enum count_state state;
	u64 value;	/* scaled up to the whole time */
	double running; /* the percentage of that time for which it was counted */
};

/* @ran says whether anything ran in its scope. */
struct scaled_count count_scale(const struct count *count, bool ran);

#endif
