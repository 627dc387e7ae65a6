// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/call_paths.h"

/* Where a stack led in the context that had it last. Few stacks belong to more than one. */
struct stack_memo {
	u32 root;
	u32 node;
};

static u32 add_node(struct call_paths *paths, struct call_path node)
{
	if (!paths->nodes.count)
		*vec_push(&paths->nodes) = (struct call_path){};
	if (node.parent) {
		node.next_sibling = paths->nodes.at[node.parent].first_child;
		paths->nodes.at[node.parent].first_child = paths->nodes.count;
	}
	*vec_push(&paths->nodes) = node;
	return paths->nodes.count - 1;
}

static u32 root_of(struct call_paths *paths, u32 context)
{
	while (paths->roots.count <= context)
		*vec_push(&paths->roots) = 0;
	if (!paths->roots.at[context])
		paths->roots.at[context] =
			add_node(paths, (struct call_path){ .context = context });
	return paths->roots.at[context];
}

/* With no @stack, the child is the time that @stand_in names. */
static u32 child_of(struct call_paths *paths, u32 context, u32 parent, u32 stack, u32 stand_in)
{
	const struct recording *rec = paths->names->rec;
	u32 id = rec->stacks.at[stack].frame;
	const struct frame *frame = &rec->frames.at[id];
	u32 inlined = frame->flags & FRAME_INLINED ? LABEL_INLINED : 0;
	u32 look = !stack ? ~stand_in : paths->by_line ? id : frame->symbol << 1 | inlined;
	u64 key = (u64)parent << 32 | look;
	u32 child = map_get(&paths->children, key), name;

	if (child)
		return child;
	name = stack ? names_symbol(paths->names, frame->symbol) : stand_in;
	child = add_node(paths, (struct call_path){ .parent = parent,
						    .context = context,
						    .stack = stack,
						    .label = name << 1 | inlined });
	map_set(&paths->children, key, child);
	return child;
}

void call_paths_add(struct call_paths *paths, u32 context, const struct slice *slice)
{
	const struct recording *rec = paths->names->rec;
	u32 root = root_of(paths, context), stack = slice->stack, node;

	if (!paths->memos)
		paths->memos = xcalloc_array(rec->stacks.count, sizeof(*paths->memos));
	for (; stack && paths->memos[stack].root != root; stack = rec->stacks.at[stack].caller)
		*vec_push(&paths->unmerged) = stack;
	node = stack ? paths->memos[stack].node : root;
	while (paths->unmerged.count) {
		stack = paths->unmerged.at[--paths->unmerged.count];
		node = child_of(paths, context, node, stack, 0);
		paths->memos[stack] = (struct stack_memo){ root, node };
	}
	if (!slice->stack)
		node = child_of(paths, context, root, 0, names_no_stack(slice));
	weight_add(&paths->nodes.at[node].self, slice->weight);
}

void call_paths_close(struct call_paths *paths)
{
	map_deinit(&paths->children);
	free(paths->memos);
	paths->memos = NULL;
	vec_deinit(&paths->unmerged);
}

void call_paths_deinit(struct call_paths *paths)
{
	call_paths_close(paths);
	vec_deinit(&paths->nodes);
	vec_deinit(&paths->roots);
}
