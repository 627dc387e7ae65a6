/* SPDX-License-Identifier: GPL-2.0-only */
/* Two flame graphs laid over each other. */
#ifndef WPLAT_ANALYSIS_DIFF_FLAME_DIFF_H
#define WPLAT_ANALYSIS_DIFF_FLAME_DIFF_H

#include "analysis/diff/diff.h"
#include "analysis/profile/flame.h"

#define FLAME_DIFF_GRADES 4

/* A node's width is the mean of its two times, so what has gone shows as well as what is new. */
struct flame_diff {
	struct flame flame; /* its names are those of the later selection, which it adds to */
	VEC(struct flame_times { u64 ns[NR_SIDES]; }) times; /* for each node */
};

struct flame_shift {
	u64 ns[NR_SIDES];
	s64 change_ns;
	int grade; /* by how much of it changed, up to FLAME_DIFF_GRADES; below 0 if it shrank */
};

void flame_diff_init(struct flame_diff *diff, struct selection *const sides[NR_SIDES],
		     enum metric metric);
void flame_diff_deinit(struct flame_diff *diff);
struct flame_shift flame_diff_shift(const struct flame_diff *diff, u32 node);

#endif
