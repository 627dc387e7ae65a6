/* SPDX-License-Identifier: GPL-2.0-only */
/* A critical path, shortened to a line for each step that matters. */
#ifndef WPLAT_ANALYSIS_LEGS_H
#define WPLAT_ANALYSIS_LEGS_H

#include "analysis/measure.h"
#include "analysis/path.h"

struct leg {
	u32 step; /* a name */
	u64 start;
	u64 end; /* where steps took turns, that of a stretch as long as all its turns */
	u64 ns[NR_PATH_STATES];
	struct measure measure;
	const struct path_part *longest_block; /* or NULL */
};

struct legs {
	VEC(struct leg) shown; /* in time order */
	struct leg rest;       /* all the others, each under the limit */
	struct leg whole;
};

void legs_init(struct legs *legs, const struct paths *paths, u32 place, double percent_limit);
void legs_deinit(struct legs *legs);

#endif
