/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps that would gain most from being twice as fast. */
#ifndef WPLAT_ANALYSIS_BUILD_SPEEDUPS_H
#define WPLAT_ANALYSIS_BUILD_SPEEDUPS_H

#include "analysis/build/predictor.h"

#define SPEEDUP_FACTOR 2
#define MAX_SPEEDUPS 3

/* All the runs of one name, with all that they started. */
struct step_sum {
	u32 name;
	u64 length_ns;
	u64 critical_ns; /* the length of those without slack */
	u64 cpu_ns;
	u64 wall_ns;
	u64 idle_ns;
};

struct speedup {
	struct step_sum step;
	struct prediction prediction;
	u64 saving_ns;
};

struct speedups {
	struct speedup at[MAX_SPEEDUPS]; /* the best first */
	size_t count;
};

/* Only those that save at least @least_ns. A graph that is not sound has none. */
struct speedups speedups_find(struct predictor *predictor, u64 least_ns);

#endif
