/* SPDX-License-Identifier: GPL-2.0-only */
/* Stacks merged by name into one tree, and laid out side by side as in a flame graph. */
#ifndef WPLAT_ANALYSIS_PROFILE_FLAME_H
#define WPLAT_ANALYSIS_PROFILE_FLAME_H

#include "analysis/query/call_tree.h"

/* Its tree has one metric, summed up, and its children are in the order of their names. */
struct flame {
	struct call_tree tree;
	enum metric metric;
};

/* A node in its place. Its children lie from its start onwards, and its own time after them. */
struct flame_box {
	u32 node;
	u32 name;
	enum call_kind kind;
	u32 depth; /* 0 for a child of the root */
	u64 start; /* these two are in the unit of the metric */
	u64 total;
	u64 self; /* in microseconds or events; rounded so that those of any subtree add up to its total, within 1 */
	double start_percent;
	double percent;
};

/* Whole stacks, by command and if @by_parallelism by that too. Idle time is among them. */
void flame_table_init(struct table *table, struct selection *selection, u32 sources, u32 metrics,
		      bool by_parallelism);
void flame_init(struct flame *flame, struct selection *selection, enum metric metric);
void flame_deinit(struct flame *flame);

/* Each box comes before its children. Those under @least_percent of the total are left out. */
typedef void flame_visitor(const struct flame_box *box, void *context);
void flame_for_each_box(const struct flame *flame, double least_percent, flame_visitor *visit,
			void *context);
/* How many levels those boxes fill. */
u32 flame_height(const struct flame *flame, double least_percent);

static inline u64 flame_total(const struct flame *flame)
{
	return *call_tree_cost(&flame->tree, 0);
}

#endif
