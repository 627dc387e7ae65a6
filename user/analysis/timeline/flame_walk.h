/* SPDX-License-Identifier: GPL-2.0-only */
/* The widest frames of a finished flame graph, as a list that a page can carry. */
#ifndef WPLAT_ANALYSIS_TIMELINE_FLAME_WALK_H
#define WPLAT_ANALYSIS_TIMELINE_FLAME_WALK_H

#include "analysis/profile/flame.h"

struct walked_frame {
	u32 node;
	u32 back; /* how many places earlier its caller is */
	u64 self; /* with the callees that were left out */
};

struct flame_walk {
	VEC(struct walked_frame) frames; /* the root, and then each before its callees */
	size_t nr_left_out;
	u64 widest_left_out;
};

/* Of @root and up to @most frames under it. */
void flame_walk_init(struct flame_walk *walk, const struct flame *flame, u32 root, size_t most);
void flame_walk_deinit(struct flame_walk *walk);
/* The node of one of the flame's scopes, or -1 if it has none of that time. */
int flame_root_of_scope(const struct flame *flame, struct selection *selection, u32 place);

#endif
