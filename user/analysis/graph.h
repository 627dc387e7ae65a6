/* SPDX-License-Identifier: GPL-2.0-only */
/* Inclusive times, and the tree of callers or callees under each row. */
#ifndef WPLAT_ANALYSIS_GRAPH_H
#define WPLAT_ANALYSIS_GRAPH_H

#include "analysis/profile.h"

/* The time of one stack, in one combination of the keys that are not about code. */
struct stack_time {
	u32 context; /* the builder's number for that combination */
	u32 stack;
	u32 no_stack; /* the name that stands in if there is none */
	struct weight weight;
};

struct graph_builder {
	struct names *names;
	const struct profile_options *options;
	struct map index_of; /* from a context and a stack */
	VEC(struct stack_time) times;
	/* The row for this context at this stack's innermost frame. Rows are numbered from 0. */
	u32 (*row_at)(struct graph_builder *builder, const struct stack_time *time, u32 stack);
	u32_vec seen; /* by row: the latest time that counted it, + 1 */
};

void graph_builder_add(struct graph_builder *builder, u32 context, const struct slice *slice);
void graph_builder_deinit(struct graph_builder *builder);

/*
 * Calls @visit once for each row that a stack counts in: its own, and with children every row
 * along it. @stack is the outermost place at which the row appears, so recursion counts once.
 */
typedef void graph_visitor(const struct stack_time *time, u32 row, u32 stack, void *context);
void graph_for_each_match(struct graph_builder *builder, graph_visitor *visit, void *context);

/* A tree being added up. All zeros is an empty one. */
struct call_tree {
	struct map index_of; /* from a parent and a name */
	VEC(struct call_node {
		u32 parent; /* index + 1, or 0 */
		u32 label;
		struct weight weight;
	})
	nodes;
};

void call_tree_add(struct call_tree *tree, struct graph_builder *builder,
		   const struct stack_time *time, u32 match);
/* Appends its branches of at least the graph's limit, each before its parts, and empties it. */
void call_tree_flatten(struct call_tree *tree, const struct graph_builder *builder,
		       struct scope_profile *scope);

#endif
