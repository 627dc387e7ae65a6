// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/call_trim.h"

/* A node must be heavier than this to stay. */
static u64 threshold(const struct call_tree *tree, size_t most)
{
	u64 low = 0, high = *call_tree_cost(tree, 0);

	while (low < high) {
		u64 middle = low + (high - low) / 2;
		size_t kept = 0;

		vec_for_each(cost, &tree->costs.values)
			kept += *cost > middle;
		if (kept > most)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Unlinks the light nodes. Returns, for each of the first @count, the one that takes its time. */
static u32 *merge_light(struct call_tree *tree, size_t count, size_t most)
{
	u32 small = interner_add_text(&tree->names->texts, "[smaller calls]");
	u32 *heirs = xcalloc_array(count, sizeof(u32));
	u64 least = threshold(tree, most);
	struct map merged = {};

	vec_for_each(node, &tree->nodes)
		node->first_child = 0;
	for (u32 i = 1; i < count; i++) {
		u32 parent = tree->nodes.at[i].parent;

		if (heirs[parent] != parent) {
			heirs[i] = heirs[parent];
		} else if (*call_tree_cost(tree, i) > least || count <= most) {
			heirs[i] = i;
			tree->nodes.at[i].next_sibling = tree->nodes.at[parent].first_child;
			tree->nodes.at[parent].first_child = i;
		} else {
			if (!map_get(&merged, parent))
				map_set(&merged, parent,
					call_tree_append(tree, parent, small, CALL_NO_CODE));
			heirs[i] = map_get(&merged, parent);
		}
	}
	map_deinit(&merged);
	return heirs;
}

u32 *call_tree_trim(struct call_tree *tree, size_t most, u32_vec *walk)
{
	size_t count = tree->nodes.count;
	auto_free u32 *positions = NULL;
	const struct call_node *nodes;
	u32 *heirs, at = 0;

	call_tree_seal(tree);
	call_tree_sum_up(tree);
	heirs = merge_light(tree, count, most);
	call_tree_sort(tree);
	nodes = tree->nodes.at;
	positions = xcalloc_array(tree->nodes.count, sizeof(u32));
	do {
		positions[at] = walk->count;
		*vec_push(walk) = at;
		if (nodes[at].first_child) {
			at = nodes[at].first_child;
			continue;
		}
		while (at && !nodes[at].next_sibling)
			at = nodes[at].parent;
		at = nodes[at].next_sibling;
	} while (at);
	for (size_t i = 0; i < count; i++)
		heirs[i] = positions[heirs[i]];
	return heirs;
}
