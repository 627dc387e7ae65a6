/* SPDX-License-Identifier: GPL-2.0-only */
/* How many of a scope's threads were on a CPU at each moment, from a record of every wait. */
#ifndef WPLAT_ANALYSIS_MODEL_RUNNING_COUNT_H
#define WPLAT_ANALYSIS_MODEL_RUNNING_COUNT_H

#include "analysis/model/run_clock.h"

struct transition {
	u32 scope;
	int running; /* from then on */
	u64 time;
};

typedef VEC(struct transition) transition_vec;

void running_count_find(const struct run_clocks *clocks, transition_vec *transitions);
/* The count at @time. If it changes before *@until, that is set to when. */
u32 running_count_at(const transition_vec *transitions, u32 scope, u64 time, u64 *until);

#endif
