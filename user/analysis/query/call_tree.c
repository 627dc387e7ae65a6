// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/call_tree.h"

/* Where a stack led under the root that had it last. Few stacks belong to more than one. */
struct stack_memo {
	u32 root;
	u32 node;
};

/* Two children of one parent are the same node if they have the same look. */
#define LOOK_BY_NAME(name, kind) (CALL_LOOK_BY_NAME | (name) << 3 | (kind))

static u32 append(struct call_tree *tree, struct call_node node)
{
	u32 index = tree->nodes.count;

	if (index) {
		node.next_sibling = tree->nodes.at[node.parent].first_child;
		tree->nodes.at[node.parent].first_child = index;
	}
	*vec_push(&tree->nodes) = node;
	cost_array_grow(&tree->costs);
	return index;
}

u32 call_tree_append(struct call_tree *tree, u32 parent, u32 name, enum call_kind kind)
{
	return append(tree, (struct call_node){ .parent = parent,
						.look = LOOK_BY_NAME(name, kind),
						.name = name,
						.kind = kind });
}

void call_tree_init(struct call_tree *tree, struct names *names, enum call_merge merge, u32 metrics)
{
	*tree = (struct call_tree){ .names = names, .merge = merge };
	cost_array_init(&tree->costs, metrics);
	call_tree_append(tree, 0, 0, CALL_HEADING);
}

void call_tree_seal(struct call_tree *tree)
{
	map_deinit(&tree->children);
	free(tree->memos);
	tree->memos = NULL;
	vec_deinit(&tree->unmerged);
}

void call_tree_deinit(struct call_tree *tree)
{
	call_tree_seal(tree);
	vec_deinit(&tree->nodes);
	cost_array_deinit(&tree->costs);
}

static struct call_node node_of_frame(const struct call_tree *tree, u32 parent, u32 stack)
{
	const struct recording *rec = tree->names->rec;
	const struct frame *frame = &rec->frames.at[rec->stacks.at[stack].frame];
	u32 dso = rec->symbols.at[frame->symbol].dso;

	return (struct call_node){
		.parent = parent,
		.stack = stack,
		.name = names_symbol(tree->names, frame->symbol),
		.kind = !dso				     ? CALL_NO_CODE :
			rec->dsos.at[dso].flags & DSO_KERNEL ? CALL_KERNEL :
							       CALL_USER,
		.inlined = !!(frame->flags & FRAME_INLINED),
	};
}

static u32 look_of(const struct call_tree *tree, u32 stack)
{
	const struct recording *rec = tree->names->rec;
	u32 frame = rec->stacks.at[stack].frame;
	struct call_node node;

	if (tree->merge == MERGE_BY_LINE)
		return frame;
	if (tree->merge == MERGE_BY_FUNCTION)
		return rec->frames.at[frame].symbol << 1 |
		       !!(rec->frames.at[frame].flags & FRAME_INLINED);
	node = node_of_frame(tree, 0, stack);
	return LOOK_BY_NAME((u32)node.name, (u32)node.kind);
}

/*
 * Most nodes have one child, so the first is kept out of the map. If there is no such child, this
 * puts the first in, since the caller then adds one in front of it.
 */
static u32 find_child(struct call_tree *tree, u32 parent, u32 look)
{
	u32 first = tree->nodes.at[parent].first_child, child;
	u64 key = (u64)parent << 32 | look;

	if (!first)
		return 0;
	if (tree->nodes.at[first].look == look)
		return first;
	child = tree->nodes.at[first].next_sibling ? map_get(&tree->children, key) : 0;
	if (!child)
		map_set(&tree->children, (u64)parent << 32 | tree->nodes.at[first].look, first);
	return child;
}

u32 call_tree_child(struct call_tree *tree, u32 parent, u32 name, enum call_kind kind)
{
	return find_child(tree, parent, LOOK_BY_NAME(name, kind)) ?:
		       call_tree_append(tree, parent, name, kind);
}

static u32 add_frame(struct call_tree *tree, u32 parent, u32 stack)
{
	u32 look = look_of(tree, stack), child = find_child(tree, parent, look);

	if (!child) {
		child = append(tree, node_of_frame(tree, parent, stack));
		tree->nodes.at[child].look = look;
	}
	return child;
}

static u32 add_stack(struct call_tree *tree, u32 root, u32 stack)
{
	const struct recording *rec = tree->names->rec;
	u32 node;

	if (!tree->memos)
		tree->memos = xcalloc_array(rec->stacks.count, sizeof(*tree->memos));
	for (; stack && tree->memos[stack].root != root + 1; stack = rec->stacks.at[stack].caller)
		*vec_push(&tree->unmerged) = stack;
	node = stack ? tree->memos[stack].node : root;
	while (tree->unmerged.count) {
		stack = tree->unmerged.at[--tree->unmerged.count];
		node = add_frame(tree, node, stack);
		tree->memos[stack] = (struct stack_memo){ root + 1, node };
	}
	return node;
}

u32 call_tree_add_row(struct call_tree *tree, u32 root, const struct table *table, u32 row)
{
	u32 stack = table_stack(table, row), stand_in = table_stand_in(table, row);
	u32 node = stack ? add_stack(tree, root, stack) :
			   call_tree_child(tree, root, stand_in,
					   stand_in == NAME_IDLE ? CALL_IDLE : CALL_NO_CODE);
	struct costs costs = table_costs(table, row);

	cost_array_add(&tree->costs, node, &costs);
	return node;
}

void call_tree_sum_up(struct call_tree *tree)
{
	for (size_t node = tree->nodes.count; --node;)
		for (u32 i = 0; i < tree->costs.width; i++)
			call_tree_cost(tree, tree->nodes.at[node].parent)[i] +=
				call_tree_cost(tree, node)[i];
}

int call_tree_compare(const struct call_tree *tree, u32 node, const struct call_tree *other_tree,
		      u32 other_node)
{
	const struct call_node *a = &tree->nodes.at[node], *b = &other_tree->nodes.at[other_node];

	return strcmp(names_text(tree->names, a->name), names_text(other_tree->names, b->name)) ?:
		       COMPARE((u32)a->kind, (u32)b->kind);
}

static int compare_siblings(const void *left, const void *right, void *tree)
{
	return call_tree_compare(tree, *(const u32 *)left, tree, *(const u32 *)right);
}

void call_tree_sort(struct call_tree *tree)
{
	u32_vec children = {};

	vec_for_each(node, &tree->nodes) {
		u32 *link = &node->first_child;

		children.count = 0;
		for (u32 child = *link; child; child = tree->nodes.at[child].next_sibling)
			*vec_push(&children) = child;
		if (children.count < 2)
			continue;
		qsort_r(children.at, children.count, sizeof(u32), compare_siblings, tree);
		vec_for_each(child, &children) {
			*link = *child;
			link = &tree->nodes.at[*child].next_sibling;
		}
		*link = 0;
	}
	vec_deinit(&children);
}
