// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/flame_diff.h"

/* A node of the result, and the next child of it in each flame. */
struct junction {
	u32 node;
	u32 last_child;
	u32 next[NR_SIDES];
};

/* Below 0 if only the earlier flame has the child that comes first, and above if only the later. */
static int order_of(const struct flame sides[NR_SIDES], const u32 next[NR_SIDES])
{
	const struct flame_node *a = &sides[BEFORE].nodes.at[next[BEFORE]];
	const struct flame_node *b = &sides[AFTER].nodes.at[next[AFTER]];

	if (!next[BEFORE] || !next[AFTER])
		return next[BEFORE] ? -1 : 1;
	return strcmp(names_text(sides[BEFORE].names, a->name), names_text(sides[AFTER].names, b->name)) ?:
		       COMPARE((u32)a->kind, (u32)b->kind);
}

/* Halves are rounded down, so that children never outgrow their parent. */
static u32 add_node(struct flame_diff *diff, struct flame_node node, struct flame_times times)
{
	node.total_ns = times.ns[BEFORE] / 2 + times.ns[AFTER] / 2;
	*vec_push(&diff->flame.nodes) = node;
	*vec_push(&diff->times) = times;
	return diff->times.count - 1;
}

static struct junction add_child(struct flame_diff *diff, const struct flame sides[NR_SIDES],
				 struct junction *parent)
{
	int order = order_of(sides, parent->next);
	struct flame_node node = { .parent = parent->node };
	struct flame_times times = {};
	struct junction child = {};

	for (enum side side = order > 0; side <= (order >= 0); side++) {
		const struct flame_node *own = &sides[side].nodes.at[parent->next[side]];

		if (side == AFTER)
			node.name = own->name;
		else if (order)
			node.name = interner_add_text(&diff->flame.names->texts,
						      names_text(sides[side].names, own->name));
		node.kind = own->kind;
		times.ns[side] = own->total_ns;
		child.next[side] = own->first_child;
		parent->next[side] = own->next_sibling;
	}
	child.node = add_node(diff, node, times);
	if (parent->last_child)
		diff->flame.nodes.at[parent->last_child].next_sibling = child.node;
	else
		diff->flame.nodes.at[parent->node].first_child = child.node;
	parent->last_child = child.node;
	return child;
}

void flame_diff_init(struct flame_diff *diff, struct selection *const sides[NR_SIDES],
		     enum metric metric)
{
	VEC(struct junction) path = {};
	struct flame flames[NR_SIDES];
	struct flame_times whole;
	struct junction root = {};

	*diff = (struct flame_diff){ .flame = { .names = &sides[AFTER]->names, .metric = metric } };
	for (enum side side = 0; side < NR_SIDES; side++) {
		flame_init(&flames[side], sides[side], metric);
		whole.ns[side] = flame_total_ns(&flames[side]);
		root.next[side] = flames[side].nodes.at[0].first_child;
	}
	add_node(diff, (struct flame_node){}, whole);
	*vec_push(&path) = root;
	while (path.count) {
		struct junction *top = &path.at[path.count - 1], child;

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
