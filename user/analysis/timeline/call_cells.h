/* SPDX-License-Identifier: GPL-2.0-only */
/* Time by call path, bucket and parallelism, so that a viewer can add up any stretch. */
#ifndef WPLAT_ANALYSIS_TIMELINE_CALL_CELLS_H
#define WPLAT_ANALYSIS_TIMELINE_CALL_CELLS_H

#include "analysis/query/call_tree.h"
#include "analysis/timeline/timeline.h"

struct cell_function {
	u32 dso; /* names */
	u32 sym;
};

/* Node 0 is the root. Each comes before its children, and those in the order of their names. */
struct cell_node {
	u32 parent;
	u32 name;
	enum call_kind kind;
	u32 function; /* whose time it is, for most cells that end here */
};

struct call_cell {
	u32 place;
	u16 bucket;
	u16 reach;
	u32 node;
	u32 function;
	u32 parallelism;
	u32 nr_samples;	      /* if the event is no clock */
	struct weight weight; /* in units; those of a function add up to its time within one */
};

struct call_cells {
	VEC(struct cell_function) functions;
	VEC(struct cell_node) nodes;
	VEC(struct call_cell) cells; /* by scope, bucket and node */
	u64 unit_ns;
};

/*
 * Past @most_nodes, the lightest calls are merged into one node under each caller. No timeline may
 * have more than 65,000 buckets.
 */
void call_cells_init(struct call_cells *calls, const struct timelines *timelines,
		     size_t most_nodes);
void call_cells_deinit(struct call_cells *calls);

#endif
