// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/flame_walk.h"

/* The next callee to look at, of a frame in the list. */
struct level {
	u32 frame;
	u32 next;
};

/* Lists the frames that are wider than @least. */
static void walk_wider(struct flame_walk *walk, const struct call_tree *tree, u32 root, u64 least)
{
	VEC(struct level) levels = {};

	walk->frames.count = 0;
	*vec_push(&walk->frames) = (struct walked_frame){ root, 0, *call_tree_cost(tree, root) };
	*vec_push(&levels) = (struct level){ 0, tree->nodes.at[root].first_child };
	while (levels.count) {
		struct level *level = &levels.at[levels.count - 1];
		u32 node = level->next, caller = level->frame, frame = walk->frames.count;
		u64 total = *call_tree_cost(tree, node);

		level->next = tree->nodes.at[node].next_sibling;
		levels.count -= !node;
		if (!node || total <= least)
			continue;
		walk->frames.at[caller].self -= total;
		*vec_push(&walk->frames) = (struct walked_frame){ node, frame - caller, total };
		*vec_push(&levels) = (struct level){ frame, tree->nodes.at[node].first_child };
	}
	vec_deinit(&levels);
}

static int widest_first(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)right, *(const u64 *)left);
}

void flame_walk_init(struct flame_walk *walk, const struct flame *flame, u32 root, size_t most)
{
	auto_free u64 *totals = NULL;
	size_t count;

	*walk = (struct flame_walk){};
	walk_wider(walk, &flame->tree, root, 0);
	count = walk->frames.count;
	if (count <= most + 1)
		return;
	totals = xcalloc_array(count, sizeof(u64));
	for (size_t i = 0; i < count; i++)
		totals[i] = *call_tree_cost(&flame->tree, walk->frames.at[i].node);
	qsort(totals, count, sizeof(u64), widest_first);
	walk->widest_left_out = totals[most + 1];
	walk_wider(walk, &flame->tree, root, walk->widest_left_out);
	walk->nr_left_out = count - walk->frames.count;
}

void flame_walk_deinit(struct flame_walk *walk)
{
	vec_deinit(&walk->frames);
}

int flame_root_of_scope(const struct flame *flame, struct selection *selection, u32 place)
{
	u32 name = names_string(&selection->names, selection_scope(selection, place)->name);
	const struct call_node *nodes = flame->tree.nodes.at;

	if (selection->scopes.count == 1)
		return 0;
	for (u32 node = nodes->first_child; node; node = nodes[node].next_sibling)
		if (nodes[node].name == name)
			return (int)node;
	return -1;
}
