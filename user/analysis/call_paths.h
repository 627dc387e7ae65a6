/* SPDX-License-Identifier: GPL-2.0-only */
/* Stacks merged into one tree for each context, where their frames would look alike. */
#ifndef WPLAT_ANALYSIS_CALL_PATHS_H
#define WPLAT_ANALYSIS_CALL_PATHS_H

#include "analysis/merger.h"

/* A label is a name, with this bit for an inlined function. */
#define LABEL_INLINED 1U
#define LABEL_NAME(label) ((label) >> 1)

/* The links are indices, and 0 is none. A node comes after its parent. */
struct call_path {
	u32 parent; /* 0 for the root of a context, which stands for no frame */
	u32 first_child;
	u32 next_sibling;
	u32 context;
	u32 stack; /* one of those that were merged, or 0 for time that has none */
	u32 label;
	struct weight self;
};

struct call_paths {
	struct merger merger;
	VEC(struct call_path) nodes;
	u32_vec roots; /* by context */
};

/* Unless it is @by_line, the frames of one function are merged. */
void call_paths_init(struct call_paths *paths, struct names *names, bool by_line);
void call_paths_add(struct call_paths *paths, u32 context, const struct slice *slice);
void call_paths_deinit(struct call_paths *paths);

#endif
