// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/call_trie.h"

static u32 add_node(struct merger *merger, u32 parent, u32 look, u32 stack)
{
	struct call_trie *trie = container_of(merger, struct call_trie, merger);

	*vec_push(&trie->nodes) =
		(struct trie_node){ parent, FLAME_LOOK_NAME(look), FLAME_LOOK_KIND(look), 0 };
	return trie->nodes.count - 1;
}

void call_trie_init(struct call_trie *trie, struct names *names)
{
	*trie = (struct call_trie){
		.merger = { .names = names, .look_of = flame_look_of, .add_node = add_node }
	};
	*vec_push(&trie->nodes) = (struct trie_node){};
}

u32 call_trie_add(struct call_trie *trie, const struct slice *slice)
{
	struct merger *merger = &trie->merger;
	u32 comm = names_string(merger->names, slice->account->label.comm);
	u32 node = merger_child(merger, 0, FLAME_LOOK(comm, FLAME_HEADING));

	node = slice->stack ?
		       merger_add_stack(merger, node, slice->stack) :
		       merger_child(merger, node, FLAME_LOOK(names_no_stack(slice), FLAME_NO_CODE));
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
	u32 small = interner_add_text(&trie->merger.names->texts, "[smaller calls]");
	size_t count = trie->nodes.count;
	u64 least = threshold(trie, most);

	for (u32 i = 1; i < count; i++) {
		struct trie_node node = trie->nodes.at[i];

		if (numbers[node.parent] != node.parent)
			numbers[i] = numbers[node.parent];
		else if (node.ns > least || count <= most)
			numbers[i] = i;
		else
			numbers[i] = merger_child(&trie->merger, node.parent,
						  FLAME_LOOK(small, FLAME_NO_CODE));
	}
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct call_trie *trie = context;
	const struct names *names = trie->merger.names;
	const struct trie_node *a = &trie->nodes.at[*(const u32 *)left];
	const struct trie_node *b = &trie->nodes.at[*(const u32 *)right];

	return COMPARE(a->parent, b->parent)					      ?:
		       strcmp(names_text(names, a->name), names_text(names, b->name)) ?:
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

	merger_deinit(&trie->merger);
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
	merger_deinit(&trie->merger);
}
