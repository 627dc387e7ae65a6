// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/merger.h"

/* Where a stack led under the root that had it last. Few stacks belong to more than one. */
struct stack_memo {
	u32 root;
	u32 node;
};

static u32 child_of(struct merger *merger, u32 parent, u32 look, u32 stack)
{
	u64 key = (u64)parent << 32 | look;
	u32 child = map_get(&merger->children, key);

	if (!child) {
		child = merger->add_node(merger, parent, look, stack);
		map_set(&merger->children, key, child);
	}
	return child;
}

u32 merger_child(struct merger *merger, u32 parent, u32 look)
{
	return child_of(merger, parent, look, 0);
}

u32 merger_add_stack(struct merger *merger, u32 root, u32 stack)
{
	const struct recording *rec = merger->names->rec;
	u32 node;

	if (!merger->memos)
		merger->memos = xcalloc_array(rec->stacks.count, sizeof(*merger->memos));
	for (; stack && merger->memos[stack].root != root; stack = rec->stacks.at[stack].caller)
		*vec_push(&merger->unmerged) = stack;
	node = stack ? merger->memos[stack].node : root;
	while (merger->unmerged.count) {
		stack = merger->unmerged.at[--merger->unmerged.count];
		node = child_of(merger, node, merger->look_of(merger, stack), stack);
		merger->memos[stack] = (struct stack_memo){ root, node };
	}
	return node;
}

void merger_deinit(struct merger *merger)
{
	map_deinit(&merger->children);
	free(merger->memos);
	merger->memos = NULL;
	vec_deinit(&merger->unmerged);
}
