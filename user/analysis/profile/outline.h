/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile as one tree: scopes, then keys, then calls. A node is split only when it is opened. */
#ifndef WPLAT_ANALYSIS_PROFILE_OUTLINE_H
#define WPLAT_ANALYSIS_PROFILE_OUTLINE_H

#include "analysis/profile/search.h"
#include "analysis/query/order.h"

#define OUTLINE_ALL_SCOPES (~0U)

enum outline_order {
	ORDER_WALL,
	ORDER_CPU,
	ORDER_PARALLELISM, /* the least first */
	ORDER_NAME,
	NR_ORDERS
};

struct outline_options {
	u32 place; /* of the one scope to show, or OUTLINE_ALL_SCOPES */
	bool nested;
	bool children;
	bool callees; /* otherwise calls lead outwards, to the callers */
	enum outline_order order;
	double percent_limit;
	char *search; /* keep only what holds this text, or NULL */
	char *focus;  /* start from this function in the place of the keys, or NULL */
};

enum node_kind {
	NODE_ROOT,
	NODE_SCOPE,
	NODE_KEYS,
	NODE_CALL,
	NODE_IDLE
};

/* A row of the table, and the frame of its stack that a node stands for, or 0. */
struct member {
	u32 row;
	u32 at;
};

struct node {
	enum node_kind kind;
	u32 id; /* from the names that lead to it, so it holds from one outline to the next */
	u32 place;
	u32 first_key; /* it has values for these places in the list of keys */
	u32 end_key;
	u32 values[MAX_KEYS]; /* a node of any other kind has a name in the first */
	u32 named;	      /* the row of the table whose thread was named last */
	bool inlined;
	bool found; /* by the search */
	bool has_parts;
	struct measure measure;
	u64 self;		    /* by the default metric */
	VEC(struct member) members; /* until it is split */
	u32 first_part;
	u32 nr_parts;
};

struct outline {
	const struct stack_table *stacks;
	const struct outline_options *options;
	struct search search;
	u64 idle_ns;
	u32 *focus;		/* by stack: its outermost frame in that function, or 0 */
	VEC(struct node) nodes; /* the root is the first; they move when one is split */
};

/* The arguments must outlive it, unchanged. */
void outline_init(struct outline *outline, const struct stack_table *stacks,
		  const struct outline_options *options);
void outline_deinit(struct outline *outline);
/* Makes the node's parts, in order, unless that has been done. */
void outline_split(struct outline *outline, u32 index);
/* The name of the function that the node stands for, or NULL. */
const char *outline_function(const struct outline *outline, const struct node *node);

#endif
