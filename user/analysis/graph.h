/* SPDX-License-Identifier: GPL-2.0-only */
/* Inclusive times, and the tree of callers or callees under each row. */
#ifndef WPLAT_ANALYSIS_GRAPH_H
#define WPLAT_ANALYSIS_GRAPH_H

#include "analysis/call_paths.h"
#include "analysis/profile.h"

/* To start, set ->paths, ->options and ->row_at, and zero the rest. */
struct graph_builder {
	struct call_paths paths;
	const struct profile_options *options;
	/* The row for a context at a stack's innermost frame. Rows are numbered from 0. */
	u32 (*row_at)(struct graph_builder *graph, u32 context, u32 stack, u32 no_stack);
	struct weight *totals; /* by node: with its descendants */
	VEC(u32_vec) nodes_of; /* by row */
	u32_vec groups;	       /* by label, while a branch is split */
};

/*
 * Call it once, after the last addition. A row is matched where a stack ends in it, or with
 * children at its outermost place on each stack, so that recursion counts once.
 */
void graph_match_rows(struct graph_builder *graph);
/* All the time that a row is matched in. */
struct weight graph_row_total(const struct graph_builder *graph, u32 row);
/* Appends the row's branches of at least the graph's limit, each before its parts. */
void graph_grow_branches(struct graph_builder *graph, u32 row, struct scope_profile *scope);
void graph_deinit(struct graph_builder *graph);

#endif
