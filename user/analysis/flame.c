// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/flame.h"
#include "analysis/tally.h"

struct builder {
	struct merger merger;
	struct flame *flame;
};

static u32 add_node(struct merger *merger, u32 parent, u32 look, u32 stack)
{
	struct flame *flame = container_of(merger, struct builder, merger)->flame;
	struct flame_node node = { .parent = parent,
				   .next_sibling = flame->nodes.at[parent].first_child,
				   .name = FLAME_LOOK_NAME(look),
				   .kind = FLAME_LOOK_KIND(look) };

	flame->nodes.at[parent].first_child = flame->nodes.count;
	*vec_push(&flame->nodes) = node;
	return flame->nodes.count - 1;
}

u32 flame_look_of(struct merger *merger, u32 stack)
{
	const struct recording *rec = merger->names->rec;
	u32 symbol = rec->frames.at[rec->stacks.at[stack].frame].symbol;
	u32 dso = rec->symbols.at[symbol].dso;
	enum flame_kind kind = rec->dsos.at[dso].flags & DSO_KERNEL ? FLAME_KERNEL : FLAME_USER;

	return FLAME_LOOK(names_symbol(merger->names, symbol), dso ? kind : FLAME_NO_CODE);
}

static u32 node_of_group(struct merger *headings, const struct tally_group *group, bool with_scope)
{
	enum flame_kind kind = group->stand_in == NAME_IDLE ? FLAME_IDLE : FLAME_NO_CODE;
	u32 node = 0;

	if (with_scope)
		node = merger_child(headings, node, FLAME_LOOK(group->scope, FLAME_HEADING));
	if (group->comm != TALLY_NO_NAME)
		node = merger_child(headings, node, FLAME_LOOK(group->comm, FLAME_HEADING));
	if (group->stand_in != TALLY_NO_NAME)
		node = merger_child(headings, node, FLAME_LOOK(group->stand_in, kind));
	return node;
}

/* A command's stacks come together, so only its own nodes need to be found again. */
static void add_tally(struct flame *flame, const struct stack_tally *tally)
{
	struct builder code = {
		{ .names = flame->names, .look_of = flame_look_of, .add_node = add_node }, flame
	};
	struct builder headings = code;
	const struct tally_group *group = NULL;
	u32 base = 0;

	vec_for_each(entry, &tally->entries) {
		u64 ns = metric_of(flame->metric, entry->weight);
		u32 node;

		if (!ns)
			continue;
		if (group != &tally->groups.at[entry->group]) {
			group = &tally->groups.at[entry->group];
			base = node_of_group(&headings.merger, group, tally->several_scopes);
			map_deinit(&code.merger.children);
		}
		node = merger_add_stack(&code.merger, base, entry->stack);
		flame->nodes.at[node].total_ns += ns;
	}
	merger_deinit(&headings.merger);
	merger_deinit(&code.merger);
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct flame *flame = context;
	const struct flame_node *a = &flame->nodes.at[*(const u32 *)left];
	const struct flame_node *b = &flame->nodes.at[*(const u32 *)right];

	return strcmp(names_text(flame->names, a->name), names_text(flame->names, b->name)) ?:
		       COMPARE((u32)a->kind, (u32)b->kind);
}

static void sort_children(struct flame *flame, struct flame_node *node, u32_vec *children)
{
	u32 *link = &node->first_child;

	children->count = 0;
	for (u32 child = *link; child; child = flame->nodes.at[child].next_sibling)
		*vec_push(children) = child;
	if (children->count < 2)
		return;
	qsort_r(children->at, children->count, sizeof(u32), compare_siblings, flame);
	vec_for_each(child, children) {
		*link = *child;
		link = &flame->nodes.at[*child].next_sibling;
	}
	*link = 0;
}

void flame_init(struct flame *flame, struct selection *selection, enum metric metric)
{
	struct stack_tally tally;
	u32_vec scratch = {};

	*flame = (struct flame){ .names = &selection->names, .metric = metric };
	*vec_push(&flame->nodes) = (struct flame_node){};
	tally_init(&tally, selection, false);
	add_tally(flame, &tally);
	tally_deinit(&tally);
	/* A node is made after its parent. */
	for (struct flame_node *node = flame->nodes.at + flame->nodes.count - 1;
	     node > flame->nodes.at; node--)
		flame->nodes.at[node->parent].total_ns += node->total_ns;
	vec_for_each(node, &flame->nodes)
		sort_children(flame, node, &scratch);
	vec_deinit(&scratch);
}

void flame_deinit(struct flame *flame)
{
	vec_deinit(&flame->nodes);
}

static double percent_of(const struct flame *flame, u64 ns)
{
	return flame_total_ns(flame) ? 100 * (double)ns / (double)flame_total_ns(flame) : 0;
}

static u64 nearest_us(u64 ns)
{
	return (ns + 500) / 1000;
}

static struct flame_box box_of(const struct flame *flame, const struct flame_node *node, u32 depth,
			       u64 start_ns)
{
	u64 children_end = start_ns;

	for (u32 child = node->first_child; child; child = flame->nodes.at[child].next_sibling)
		children_end += flame->nodes.at[child].total_ns;
	return (struct flame_box){
		.node = node - flame->nodes.at,
		.name = node->name,
		.kind = node->kind,
		.depth = depth,
		.start_ns = start_ns,
		.total_ns = node->total_ns,
		.self_us = nearest_us(start_ns + node->total_ns) - nearest_us(children_end),
		.start_percent = percent_of(flame, start_ns),
		.percent = percent_of(flame, node->total_ns),
	};
}

/* The node that is next at one level of a walk, and where it starts. */
struct level {
	u32 node;
	u64 start_ns;
};

void flame_for_each_box(const struct flame *flame, double least_percent, flame_visitor *visit,
			void *context)
{
	VEC(struct level) levels = {};

	*vec_push(&levels) = (struct level){ flame->nodes.at[0].first_child, 0 };
	while (levels.count) {
		struct level *level = &levels.at[levels.count - 1];
		const struct flame_node *node = &flame->nodes.at[level->node];
		struct flame_box box;

		if (!level->node) {
			levels.count--;
			continue;
		}
		box = box_of(flame, node, levels.count - 1, level->start_ns);
		*level = (struct level){ node->next_sibling, box.start_ns + box.total_ns };
		if (box.percent < least_percent)
			continue;
		visit(&box, context);
		*vec_push(&levels) = (struct level){ node->first_child, box.start_ns };
	}
	vec_deinit(&levels);
}

static void raise_height(const struct flame_box *box, void *context)
{
	u32 *height = context;

	*height = MAX(*height, box->depth + 1);
}

u32 flame_height(const struct flame *flame, double least_percent)
{
	u32 height = 0;

	flame_for_each_box(flame, least_percent, raise_height, &height);
	return height;
}
