// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/call_trie.h"

static u32 child_of(struct call_trie *trie, u32 parent, u32 name, enum flame_kind kind)
{
	u64 key = (u64)parent << 32 | name << 3 | kind;
	u32 child = map_get(&trie->children, key);

	if (child)
		return child;
	if (!trie->nodes.count)
		*vec_push(&trie->nodes) = (struct trie_node){};
	*vec_push(&trie->nodes) = (struct trie_node){ parent, name, kind, 0 };
	map_set(&trie->children, key, trie->nodes.count - 1);
	return trie->nodes.count - 1;
}

u32 call_trie_add(struct call_trie *trie, const struct slice *slice)
{
	struct names *names = trie->names;
	const struct recording *rec = names->rec;
	u64 command =
		child_of(trie, 0, names_string(names, slice->account->label.comm), FLAME_HEADING);
	u32 node = 0;

	for (u32 stack = slice->stack;
	     stack && !(node = map_get(&trie->memo, command << 32 | stack));
	     stack = rec->stacks.at[stack].caller)
		*vec_push(&trie->path) = stack;
	node = node ?: command;
	while (trie->path.count) {
		u32 stack = trie->path.at[--trie->path.count];
		u32 symbol = rec->frames.at[rec->stacks.at[stack].frame].symbol;

		node = child_of(trie, node, names_symbol(names, symbol),
				flame_kind_of(rec, symbol));
		map_set(&trie->memo, command << 32 | stack, node);
	}
	if (!slice->stack)
		node = child_of(trie, node, names_no_stack(slice), FLAME_NO_CODE);
	trie->nodes.at[node].ns += slice->weight.wall_ns ?: slice->weight.cpu_ns;
	return node;
}

/* A node must be heavier than this to stay. */
static u64 threshold(const struct call_trie *trie, size_t most)
{
	u64 low = 0, high = trie->nodes.at[0].ns;

	while (low < high) {
		u64 middle = low + (high - low) / 2;
		size_t kept = 0;

		vec_for_each(node, &trie->nodes)
			kept += node->ns > middle;
		if (kept > most)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Leaves in @numbers the node that takes each one's time. */
static void merge_light(struct call_trie *trie, size_t most, u32 *numbers)
{
	u32 small = interner_add_text(&trie->names->texts, "[smaller calls]");
	size_t count = trie->nodes.count;
	u64 least = threshold(trie, most);

	map_deinit(&trie->children);
	for (u32 i = 1; i < count; i++) {
		struct trie_node node = trie->nodes.at[i];

		if (numbers[node.parent] != node.parent)
			numbers[i] = numbers[node.parent];
		else if (node.ns > least || count <= most)
			numbers[i] = i;
		else
			numbers[i] = child_of(trie, node.parent, small, FLAME_NO_CODE);
	}
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct call_trie *trie = context;
	const struct trie_node *a = &trie->nodes.at[*(const u32 *)left];
	const struct trie_node *b = &trie->nodes.at[*(const u32 *)right];

	return COMPARE(a->parent, b->parent)							  ?:
		       strcmp(names_text(trie->names, a->name), names_text(trie->names, b->name)) ?:
		       COMPARE(a->kind, b->kind);
}

/* Gives each of @kept its place in a walk, from the sizes of the subtrees before it. */
static void number_in_walk(const struct call_trie *trie, u32_vec *kept, u32 *places)
{
	auto_free u32 *sizes = xcalloc_array(trie->nodes.count, sizeof(u32));
	auto_free u32 *used = xcalloc_array(trie->nodes.count, sizeof(u32));

	for (size_t i = kept->count; i--;)
		sizes[trie->nodes.at[kept->at[i]].parent] += ++sizes[kept->at[i]];
	if (kept->count)
		qsort_r(kept->at, kept->count, sizeof(u32), compare_siblings, (void *)trie);
	vec_for_each(node, kept) {
		u32 parent = trie->nodes.at[*node].parent;

		places[*node] = places[parent] + 1 + used[parent];
		used[parent] += sizes[*node];
	}
}

u32 *call_trie_trim(struct call_trie *trie, size_t most)
{
	size_t count = trie->nodes.count;
	u32 *numbers = xcalloc_array(count, sizeof(u32));
	auto_free u32 *places = NULL;
	struct trie_node *walk;
	u32_vec kept = {};

	map_deinit(&trie->memo);
	if (!count) {
		*vec_push(&trie->nodes) = (struct trie_node){};
		return numbers;
	}
	for (struct trie_node *node = trie->nodes.at + count; --node > trie->nodes.at;)
		trie->nodes.at[node->parent].ns += node->ns;
	merge_light(trie, most, numbers);
	for (u32 i = 1; i < trie->nodes.count; i++)
		if (i >= count || numbers[i] == i)
			*vec_push(&kept) = i;
	places = xcalloc_array(trie->nodes.count, sizeof(u32));
	number_in_walk(trie, &kept, places);
	walk = xcalloc_array(kept.count + 1, sizeof(*walk));
	vec_for_each(node, &kept) {
		walk[places[*node]] = trie->nodes.at[*node];
		walk[places[*node]].parent = places[trie->nodes.at[*node].parent];
	}
	for (size_t i = 0; i < count; i++)
		numbers[i] = places[numbers[i]];
	free(trie->nodes.at);
	trie->nodes.at = walk;
	trie->nodes.count = trie->nodes.capacity = kept.count + 1;
	vec_deinit(&kept);
	return numbers;
}

void call_trie_deinit(struct call_trie *trie)
{
	vec_deinit(&trie->nodes);
	map_deinit(&trie->children);
	map_deinit(&trie->memo);
	vec_deinit(&trie->path);
}
