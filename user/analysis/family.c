// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/family.h"

struct node {
	u32 place;
	u32 process;
	u32 parent;	 /* index + 1, or 0; a node comes after its parent */
	u32 first_child; /* once sorted: where its children begin, + 1 */
	u32 level;
	struct weight self;
	struct weight total;
};

struct builder {
	struct selection *selection;
	const struct steps *steps;
	VEC(struct node) nodes;
	struct map index;
	u32_vec ancestors;
	u32 *last_programs; /* of each process */
};

static u32 parent_of(const struct builder *builder, u32 process)
{
	const struct program *all = builder->steps->programs.all.at;

	return all[all[process].parent].process;
}

/* Returns its index + 1. Ancestors that took no time in this scope are there all the same. */
static u32 node_for(struct builder *builder, u32 place, u32 process)
{
	u32 number = 0;

	for (; process && !(number = map_get(&builder->index, (u64)place << 32 | process));
	     process = parent_of(builder, process))
		*vec_push(&builder->ancestors) = process;
	while (builder->ancestors.count) {
		process = builder->ancestors.at[--builder->ancestors.count];
		*vec_push(&builder->nodes) =
			(struct node){ .place = place, .process = process, .parent = number };
		number = builder->nodes.count;
		map_set(&builder->index, (u64)place << 32 | process, number);
	}
	return number;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	const struct programs *programs = &builder->steps->programs;
	u32 program = programs->of_account[slice->account - builder->selection->rec->accounts.at];
	u32 number = node_for(builder, builder->selection->place[slice->account->label.scope] - 1,
			      programs->all.at[program].process);

	if (number)
		weight_add(&builder->nodes.at[number - 1].self, slice->weight);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct node *nodes = context;
	const struct node *a = &nodes[*(const u32 *)left], *b = &nodes[*(const u32 *)right];

	return COMPARE(a->parent, b->parent)		  ?:
		       COMPARE(a->place, b->place)	  ?:
		       weight_compare(b->total, a->total) ?:
							    COMPARE(a, b);
}

static struct relative describe(const struct builder *builder, const struct node *node)
{
	struct names *names = &builder->selection->names;
	const struct scope *scope = selection_scope(builder->selection, node->place);
	const struct steps *steps = builder->steps;
	const struct program *all = steps->programs.all.at, *first = &all[node->process];
	u32 last = builder->last_programs[node->process];
	auto_free char *command = steps_command_line(steps, names->rec, last);

	return (struct relative){
		.place = node->place,
		.level = node->level,
		.pid = first->pid,
		.parent_pid = all[first->parent].pid,
		.comm = names_string(names, all[last].comm),
		.step = steps->all.at[steps->of_program[last]].name,
		.command = interner_add_text(&names->texts, command),
		.run = { 1, first->status, MAX(first->start, scope->began) - scope->began,
			 overlap(first->start, all[last].end, scope->began, scope_end(scope)) },
		.self = measure_in(names->rec, scope, node->self),
		.total = measure_in(names->rec, scope, node->total),
	};
}

/* With a stack of its own, since a chain of forks can be any length. */
static void emit(struct builder *builder, const u32 *order, double percent_limit,
		 relative_vec *relatives)
{
	struct node *nodes = builder->nodes.at;
	u32_vec pending = {};

	*vec_push(&pending) = 0;
	while (pending.count) {
		u32 at = pending.at[--pending.count];
		struct node *node = &nodes[order[at]];
		const struct scope *scope = selection_scope(builder->selection, node->place);

		if (at + 1 < builder->nodes.count && nodes[order[at + 1]].parent == node->parent)
			*vec_push(&pending) = at + 1;
		if (measure_in(builder->selection->rec, scope, node->total).share < percent_limit)
			continue;
		node->level = node->parent ? nodes[node->parent - 1].level + 1 : 0;
		*vec_push(relatives) = describe(builder, node);
		if (node->first_child)
			*vec_push(&pending) = node->first_child - 1;
	}
	vec_deinit(&pending);
}

static void arrange(struct builder *builder, double percent_limit, relative_vec *relatives)
{
	struct node *nodes = builder->nodes.at;
	size_t count = builder->nodes.count;
	auto_free u32 *order = xcalloc_array(count, sizeof(u32));

	for (size_t i = count; i--;) {
		order[i] = i;
		weight_add(&nodes[i].total, nodes[i].self);
		if (nodes[i].parent)
			weight_add(&nodes[nodes[i].parent - 1].total, nodes[i].total);
	}
	qsort_r(order, count, sizeof(u32), compare_nodes, nodes);
	for (size_t at = count; at--;)
		if (nodes[order[at]].parent)
			nodes[nodes[order[at]].parent - 1].first_child = at + 1;
	emit(builder, order, percent_limit, relatives);
}

void family_find(struct selection *selection, double percent_limit, relative_vec *relatives)
{
	const struct steps *steps = names_steps(&selection->names);
	auto_free u32 *last_programs = xcalloc_array(steps->programs.all.count, sizeof(u32));
	struct builder builder = { selection, steps, .last_programs = last_programs };

	for (u32 i = 0; i < steps->programs.all.count; i++)
		last_programs[steps->programs.all.at[i].process] = i;
	selection_for_each_slice(selection, add_slice, &builder);
	if (builder.nodes.count)
		arrange(&builder, percent_limit, relatives);
	vec_deinit(&builder.nodes);
	vec_deinit(&builder.ancestors);
	map_deinit(&builder.index);
}
