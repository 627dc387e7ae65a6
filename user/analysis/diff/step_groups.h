/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows each step through any number of builds, in which its name may differ. */
#ifndef WPLAT_ANALYSIS_DIFF_STEP_GROUPS_H
#define WPLAT_ANALYSIS_DIFF_STEP_GROUPS_H

#include "analysis/diff/step_pairs.h"

/* Steps that share a row. Names are ids. */
struct step_group {
	u32 name;	 /* the latest */
	u32 former;	 /* + 1: its name before, if that was the same in all such builds */
	bool varies;	 /* it was not */
	u32 merged_into; /* + 1 */
};

/* All zeros is an empty one. */
struct step_groups {
	VEC(struct step_group) all;
	struct map of_name; /* for the latest build: from a name to its group + 1 */
};

/* Matches a build's steps with those of all the builds so far. The ones before come first. */
void step_groups_add(struct step_groups *groups, struct interner *texts, const u32_vec *names,
		     enum side side);
/* The group that now holds the steps of @group. */
u32 step_groups_follow(const struct step_groups *groups, u32 group);
void step_groups_deinit(struct step_groups *groups);

#endif
