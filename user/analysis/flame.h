/* SPDX-License-Identifier: GPL-2.0-only */
/* Stacks merged by name into one tree, and laid out side by side as in a flame graph. */
#ifndef WPLAT_ANALYSIS_FLAME_H
#define WPLAT_ANALYSIS_FLAME_H

#include "analysis/merger.h"
#include "analysis/metric.h"
#include "analysis/selection.h"

enum flame_kind {
	FLAME_HEADING, /* a scope or a command */
	FLAME_USER,
	FLAME_KERNEL,
	FLAME_NO_CODE, /* such as [unsampled], [lost] and [cut] */
	FLAME_IDLE,
	NR_FLAME_KINDS
};

/* The links are indices. Node 0 is the root, which has no name, so 0 also ends a list. */
struct flame_node {
	u32 parent;
	u32 first_child;
	u32 next_sibling; /* in the order of their names */
	u32 name : 29;
	u32 kind : 3;
	u64 total_ns; /* with its descendants */
};

struct flame {
	struct names *names;
	enum metric metric;
	VEC(struct flame_node) nodes;
};

/* A node in its place. Its children lie from its start onwards, and its own time after them. */
struct flame_box {
	u32 node;
	u32 name;
	enum flame_kind kind;
	u32 depth; /* 0 for a child of the root */
	u64 start_ns;
	u64 total_ns;
	u64 self_us; /* rounded so that those of any subtree add up to its total, within 1 */
	double start_percent;
	double percent;
};

void flame_init(struct flame *flame, struct selection *selection, enum metric metric);
void flame_deinit(struct flame *flame);

/* For a merger: a look is a name and a kind. */
#define FLAME_LOOK(name, kind) ((name) << 3 | (kind))
#define FLAME_LOOK_NAME(look) ((look) >> 3)
#define FLAME_LOOK_KIND(look) ((look)&7)
u32 flame_look_of(struct merger *merger, u32 stack);

/* Each box comes before its children. Those under @least_percent of the total are left out. */
typedef void flame_visitor(const struct flame_box *box, void *context);
void flame_for_each_box(const struct flame *flame, double least_percent, flame_visitor *visit,
			void *context);
/* How many levels those boxes fill. */
u32 flame_height(const struct flame *flame, double least_percent);

static inline u64 flame_total_ns(const struct flame *flame)
{
	return flame->nodes.at[0].total_ns;
}

#endif
