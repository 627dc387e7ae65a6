// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/flame.h"
#include "analysis/tally.h"

/* The node that a stack leads to from a command's node. */
struct memo {
	u32 command;
	u32 node;
};

struct builder {
	struct flame *flame;
	struct map headings; /* both from a parent, a name and a kind to a node */
	struct map code;     /* only of the command in hand, which keeps it small */
	struct memo *memos;  /* for each stack */
	u32_vec path;
};

static u32 child_of(struct flame *flame, struct map *index, u32 parent, u32 name,
		    enum flame_kind kind)
{
	u64 key = (u64)parent << 32 | name << 3 | kind;
	u32 child = map_get(index, key);

	if (child)
		return child;
	child = flame->nodes.count;
	*vec_push(&flame->nodes) =
		(struct flame_node){ .parent = parent, .name = name, .kind = kind };
	flame->nodes.at[child].next_sibling = flame->nodes.at[parent].first_child;
	flame->nodes.at[parent].first_child = child;
	map_set(index, key, child);
	return child;
}

enum flame_kind flame_kind_of(const struct recording *rec, u32 symbol)
{
	u32 dso = rec->symbols.at[symbol].dso;

	if (!dso)
		return FLAME_NO_CODE;
	return rec->dsos.at[dso].flags & DSO_KERNEL ? FLAME_KERNEL : FLAME_USER;
}

/* A command's stacks come together, so each of their callers is looked up once. */
static u32 node_of_stack(struct builder *builder, u32 command, u32 stack)
{
	struct names *names = builder->flame->names;
	const struct recording *rec = names->rec;
	u32 node;

	for (; stack && builder->memos[stack].command != command;
	     stack = rec->stacks.at[stack].caller)
		*vec_push(&builder->path) = stack;
	node = stack ? builder->memos[stack].node : command;
	while (builder->path.count) {
		u32 callee = builder->path.at[--builder->path.count];
		u32 symbol = rec->frames.at[rec->stacks.at[callee].frame].symbol;

		node = child_of(builder->flame, &builder->code, node, names_symbol(names, symbol),
				flame_kind_of(rec, symbol));
		builder->memos[callee] = (struct memo){ command, node };
	}
	return node;
}

static u32 node_of_group(struct builder *builder, const struct tally_group *group, bool with_scope)
{
	struct flame *flame = builder->flame;
	u32 node = 0;

	if (with_scope)
		node = child_of(flame, &builder->headings, node, group->scope, FLAME_HEADING);
	if (group->comm != TALLY_NO_NAME)
		node = child_of(flame, &builder->headings, node, group->comm, FLAME_HEADING);
	if (group->stand_in != TALLY_NO_NAME)
		node = child_of(flame, &builder->headings, node, group->stand_in,
				group->stand_in == NAME_IDLE ? FLAME_IDLE : FLAME_NO_CODE);
	return node;
}

static void add_tally(struct flame *flame, const struct stack_tally *tally)
{
	auto_free struct memo *memos =
		xcalloc_array(flame->names->rec->stacks.count, sizeof(*memos));
	struct builder builder = { .flame = flame, .memos = memos };
	const struct tally_group *group = NULL;
	u32 base = 0;

	vec_for_each(entry, &tally->entries) {
		u64 ns = metric_of(flame->metric, entry->weight);
		u32 node;

		if (!ns)
			continue;
		if (group != &tally->groups.at[entry->group]) {
			group = &tally->groups.at[entry->group];
			base = node_of_group(&builder, group, tally->several_scopes);
			map_deinit(&builder.code);
		}
		node = node_of_stack(&builder, base, entry->stack);
		flame->nodes.at[node].total_ns += ns;
	}
	map_deinit(&builder.headings);
	map_deinit(&builder.code);
	vec_deinit(&builder.path);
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
