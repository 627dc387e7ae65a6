// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/flame_diff.h"

/* A node of the result, and the next child of it in each flame. */
struct merge_cursor {
	u32 node;
	u32 next[NR_SIDES];
};

/* Below 0 if only the earlier flame has the child that comes first, and above if only the later. */
static int order_of(const struct flame sides[NR_SIDES], const u32 next[NR_SIDES])
{
	if (!next[BEFORE] || !next[AFTER])
		return next[BEFORE] ? -1 : 1;
	return call_tree_compare(&sides[BEFORE].tree, next[BEFORE], &sides[AFTER].tree,
				 next[AFTER]);
}

/* Halves are rounded down, so that children never outgrow their parent. */
static void set_times(struct flame_diff *diff, u32 node, struct flame_times times)
{
	*call_tree_cost(&diff->flame.tree, node) = times.ns[BEFORE] / 2 + times.ns[AFTER] / 2;
	*vec_push(&diff->times) = times;
}

static struct merge_cursor add_child(struct flame_diff *diff, const struct flame sides[NR_SIDES],
				     struct merge_cursor *parent)
{
	struct call_tree *tree = &diff->flame.tree;
	int order = order_of(sides, parent->next);
	struct flame_times times = {};
	struct merge_cursor child = {};
	struct call_node like = {};

	for (enum side side = order > 0; side <= (order >= 0); side++) {
		like = sides[side].tree.nodes.at[parent->next[side]];
		times.ns[side] = *call_tree_cost(&sides[side].tree, parent->next[side]);
		child.next[side] = like.first_child;
		parent->next[side] = like.next_sibling;
	}
	if (order < 0)
		like.name = interner_add_text(&tree->names->texts,
					      names_text(sides[BEFORE].tree.names, like.name));
	child.node = call_tree_append(tree, parent->node, like.name, like.kind);
	set_times(diff, child.node, times);
	return child;
}

void flame_diff_init(struct flame_diff *diff, struct selection *const sides[NR_SIDES],
		     enum metric metric)
{
	VEC(struct merge_cursor) path = {};
	struct flame flames[NR_SIDES];
	struct flame_times whole;
	struct merge_cursor root = {};

	*diff = (struct flame_diff){ .flame.metric = metric };
	call_tree_init(&diff->flame.tree, &sides[AFTER]->names, MERGE_BY_NAME, METRIC_BIT(metric));
	for (enum side side = 0; side < NR_SIDES; side++) {
		flame_init(&flames[side], sides[side], metric);
		whole.ns[side] = flame_total(&flames[side]);
		root.next[side] = flames[side].tree.nodes.at[0].first_child;
	}
	set_times(diff, 0, whole);
	*vec_push(&path) = root;
	while (path.count) {
		struct merge_cursor *top = &path.at[path.count - 1], child;

		if (!top->next[BEFORE] && !top->next[AFTER]) {
			path.count--;
			continue;
		}
		child = add_child(diff, flames, top);
		*vec_push(&path) = child;
	}
	vec_deinit(&path);
	flame_deinit(&flames[BEFORE]);
	flame_deinit(&flames[AFTER]);
	call_tree_sort(&diff->flame.tree);
}

void flame_diff_deinit(struct flame_diff *diff)
{
	flame_deinit(&diff->flame);
	vec_deinit(&diff->times);
}

struct flame_shift flame_diff_shift(const struct flame_diff *diff, u32 node)
{
	/* Of the larger time. The last is for what is new or gone. */
	static const double least[FLAME_DIFF_GRADES] = { 0.05, 0.2, 0.4, 1 };
	const u64 *ns = diff->times.at[node].ns;
	struct flame_shift shift = { { ns[BEFORE], ns[AFTER] }, (s64)(ns[AFTER] - ns[BEFORE]), 0 };
	double part = ratio(magnitude(shift.change_ns), MAX(ns[BEFORE], ns[AFTER]));

	for (int i = 0; i < FLAME_DIFF_GRADES && part >= least[i]; i++)
		shift.grade += shift.change_ns < 0 ? -1 : 1;
	return shift;
}
