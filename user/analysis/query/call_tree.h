/* SPDX-License-Identifier: GPL-2.0-only */
/* The one call tree: stacks merged where their frames would look alike, with costs at each node. */
#ifndef WPLAT_ANALYSIS_QUERY_CALL_TREE_H
#define WPLAT_ANALYSIS_QUERY_CALL_TREE_H

#include "analysis/query/table.h"

enum call_kind {
	CALL_HEADING, /* a scope or a command */
	CALL_USER,
	CALL_KERNEL,
	CALL_NO_CODE, /* such as [unsampled], [lost] and [cut] */
	CALL_IDLE,
	NR_CALL_KINDS
};

enum call_merge {
	MERGE_BY_NAME,
	MERGE_BY_FUNCTION, /* two of one name stay apart, as does a copy that was inlined */
	MERGE_BY_LINE,
};

/* In the look of a node that is merged by name. Any other look stands for a function or a line. */
#define CALL_LOOK_BY_NAME (1U << 31)

/* The links are indices. Node 0 is the root, so 0 also ends a list. A node comes after its parent. */
struct call_node {
	u32 parent;
	u32 first_child;
	u32 next_sibling;
	u32 stack; /* one of those that were merged, or 0 if it is no frame */
	u32 look;  /* what tells it from its siblings */
	u32 name : 28;
	u32 kind : 3;
	u32 inlined : 1;
};

struct call_tree {
	struct names *names;
	enum call_merge merge;
	VEC(struct call_node) nodes;
	struct cost_array costs; /* each node's own, until call_tree_sum_up() */

	/* Only for adding to it. */
	struct map children; /* from a parent and a look */
	struct stack_memo *memos;
	u32_vec unmerged;
};

void call_tree_init(struct call_tree *tree, struct names *names, enum call_merge merge,
		    u32 metrics);
void call_tree_deinit(struct call_tree *tree);

/* A new node that is no frame, in front of its siblings. None of them can be found again. */
u32 call_tree_append(struct call_tree *tree, u32 parent, u32 name, enum call_kind kind);
/* The same, but one that is there already is used. */
u32 call_tree_child(struct call_tree *tree, u32 parent, u32 name, enum call_kind kind);
/* Adds a row's stack or stand-in under @root, and its costs at the end. Returns that node. */
u32 call_tree_add_row(struct call_tree *tree, u32 root, const struct table *table, u32 row);
/* Frees what is needed only for finding nodes again. */
void call_tree_seal(struct call_tree *tree);

/* Adds each node's costs to those of its ancestors. */
void call_tree_sum_up(struct call_tree *tree);
/* By name, and then by kind. The nodes may be of two trees. */
int call_tree_compare(const struct call_tree *tree, u32 node, const struct call_tree *other_tree,
		      u32 other_node);
/* Puts every list of children in that order. */
void call_tree_sort(struct call_tree *tree);

/* The cost of a tree that has one metric, or else the first. */
static inline u64 *call_tree_cost(const struct call_tree *tree, u32 node)
{
	return cost_array_at(&tree->costs, node);
}

#endif
