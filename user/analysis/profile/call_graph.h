/* SPDX-License-Identifier: GPL-2.0-only */
/* Inclusive times, and the tree of callers or callees under each row. */
#ifndef WPLAT_ANALYSIS_PROFILE_CALL_GRAPH_H
#define WPLAT_ANALYSIS_PROFILE_CALL_GRAPH_H

#include "analysis/profile/profile.h"
#include "analysis/query/call_tree.h"

/* The stacks of one group of a table lie under one root. */
struct graph_root {
	u32 node;
	struct sample_labels labels;
};

struct graph_builder {
	struct selection *selection;
	const struct profile_options *options;
	struct table *rows; /* by the profile's keys; it gains those that only have children */
	struct call_tree tree;
	VEC(struct graph_root) roots;
	struct weight
		*totals; /* by node, without children: the stacks that end in the row in hand */
	VEC(u32_vec) nodes_of; /* by row */
	u32_vec groups;	       /* by label, while a branch is split */
};

void graph_init(struct graph_builder *graph, struct selection *selection,
		const struct profile_options *options, struct table *rows);
/* @stacks is a table that keeps whole stacks apart. */
void graph_add_row(struct graph_builder *graph, const struct table *stacks, u32 row);
/*
 * Call it once, after the last addition. A row is matched where a stack ends in it, or with
 * children at its outermost place on each stack, so that recursion counts once.
 */
void graph_match_rows(struct graph_builder *graph);
/* All the time that a row is matched in. */
struct costs graph_row_total(const struct graph_builder *graph, u32 row);
/* Appends the row's branches of at least the graph's limit, each before its parts. */
void graph_grow_branches(struct graph_builder *graph, u32 row, struct scope_profile *scope);
void graph_deinit(struct graph_builder *graph);

#endif
