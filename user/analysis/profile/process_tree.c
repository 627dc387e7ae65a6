// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/process_tree.h"
#include "analysis/query/table.h"

/* Those of struct costs that a tree has. */
struct times {
	struct weight weight;
	u64 events;
};

struct node {
	u32 place;
	u32 process;
	u32 parent;	 /* index + 1, or 0; a node comes after its parent */
	u32 first_child; /* once sorted: where its children begin, + 1 */
	u32 level;
	u64 rank;
	struct times self;
	struct times total;
};

struct builder {
	struct selection *selection;
	const struct steps *steps;
	struct order order;
	VEC(struct node) nodes;
	u32 *first_nodes; /* of each process, + 1 */
	struct map index; /* the same for its nodes in other scopes, by place and process */
	u32_vec ancestors;
	u32 *last_programs; /* of each process */
};

static void times_add(struct times *sum, struct times more)
{
	weight_add(&sum->weight, more.weight);
	sum->events += more.events;
}

static struct costs costs_of(struct times times)
{
	return (struct costs){ .wall_ns = times.weight.wall_ns,
			       .cpu_ns = times.weight.cpu_ns,
			       .events = times.events };
}

static struct measure measure_of(const struct builder *builder, u32 place, struct times times)
{
	return measure_at(builder->selection, place, costs_of(times));
}

static u32 parent_of(const struct builder *builder, u32 process)
{
	const struct program *all = builder->steps->programs.all.at;

	return all[all[process].parent].process;
}

static u32 find_node(const struct builder *builder, u32 place, u32 process)
{
	u32 first = builder->first_nodes[process];

	if (!first || !builder->nodes.at)
		return 0;
	if (builder->nodes.at[first - 1].place == place)
		return first;
	return map_get(&builder->index, (u64)place << 32 | process);
}

/* Returns its index + 1. Ancestors that took no time in this scope are there all the same. */
static u32 node_for(struct builder *builder, u32 place, u32 process)
{
	u32 number = 0;

	for (; process && !(number = find_node(builder, place, process));
	     process = parent_of(builder, process))
		*vec_push(&builder->ancestors) = process;
	while (builder->ancestors.count) {
		process = builder->ancestors.at[--builder->ancestors.count];
		*vec_push(&builder->nodes) =
			(struct node){ .place = place, .process = process, .parent = number };
		number = builder->nodes.count;
		if (builder->first_nodes[process])
			map_set(&builder->index, (u64)place << 32 | process, number);
		else
			builder->first_nodes[process] = number;
	}
	return number;
}

struct own_time {
	u32 place;
	u32 process;
	struct times times;
};

/*
 * Time that has no place in the stretch has no process either, and is left out. The table is freed
 * before the nodes are made, since each is about as large as the recording's own tables.
 */
static void add_up(struct builder *builder)
{
	struct query query = { SOURCE_ON_CPU, { { KEY_PROCESS }, 1 }, .metrics = METRICS_OF_TIME };
	VEC(struct own_time) times = {};
	struct table table;

	table_init_from(&table, builder->selection, &query);
	for (u32 row = 0; row < table.rows.count; row++) {
		struct costs costs = table_costs(&table, row);

		*vec_push(&times) =
			(struct own_time){ table_labels(&table, row)->place,
					   table_value(&table, row, 0),
					   { { costs.wall_ns, costs.cpu_ns }, costs.events } };
	}
	table_deinit(&table);
	vec_for_each(time, &times) {
		u32 number = node_for(builder, time->place, time->process);

		if (number)
			builder->nodes.at[number - 1].self = time->times;
	}
	vec_deinit(&times);
}

static struct runs run_of(const struct builder *builder, const struct node *node)
{
	const struct scope *scope = selection_scope(builder->selection, node->place);
	const struct program *all = builder->steps->programs.all.at, *first = &all[node->process];
	u64 end = all[builder->last_programs[node->process]].end;

	return (struct runs){ 1, first->status, MAX(first->start, scope->began) - scope->began,
			      overlap(first->start, end, scope->began, scope_end(scope)),
			      .max_rss_bytes = first->max_rss_bytes };
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct node *nodes = context;
	const struct node *a = &nodes[*(const u32 *)left], *b = &nodes[*(const u32 *)right];
	struct costs of_a = costs_of(a->total), of_b = costs_of(b->total);

	return COMPARE(a->parent, b->parent)	   ?:
		       COMPARE(a->place, b->place) ?:
		       COMPARE(b->rank, a->rank)   ?:
		       costs_compare(&of_b, &of_a) ?:
						     COMPARE(a, b);
}

static struct process_row describe(const struct builder *builder, const struct node *node)
{
	struct names *names = &builder->selection->names;
	const struct steps *steps = builder->steps;
	const struct program *all = steps->programs.all.at, *first = &all[node->process];
	u32 last = builder->last_programs[node->process];
	auto_free char *command = steps_command_line(steps, names->rec, last);

	return (struct process_row){
		.place = node->place,
		.level = node->level,
		.pid = first->pid,
		.parent_pid = all[first->parent].pid,
		.comm = names_string(names, all[last].comm),
		.step = steps->all.at[steps->of_program[last]].name,
		.command = interner_add_text(&names->texts, command),
		.run = run_of(builder, node),
		.self = measure_of(builder, node->place, node->self),
		.total = measure_of(builder, node->place, node->total),
	};
}

/* With a stack of its own, since a chain of forks can be any length. */
static void emit(struct builder *builder, const u32 *order, double percent_limit,
		 process_row_vec *processes)
{
	struct node *nodes = builder->nodes.at;
	u32_vec pending = {};

	*vec_push(&pending) = 0;
	while (pending.count) {
		u32 at = pending.at[--pending.count];
		struct node *node = &nodes[order[at]];

		if (at + 1 < builder->nodes.count && nodes[order[at + 1]].parent == node->parent)
			*vec_push(&pending) = at + 1;
		if (measure_of(builder, node->place, node->total).share < percent_limit)
			continue;
		node->level = node->parent ? nodes[node->parent - 1].level + 1 : 0;
		*vec_push(processes) = describe(builder, node);
		if (node->first_child)
			*vec_push(&pending) = node->first_child - 1;
	}
	vec_deinit(&pending);
}

static void arrange(struct builder *builder, double percent_limit, process_row_vec *processes)
{
	struct node *nodes = builder->nodes.at;
	size_t count = builder->nodes.count;
	auto_free u32 *order = xcalloc_array(count, sizeof(u32));

	for (size_t i = count; i--;) {
		struct runs run = run_of(builder, &nodes[i]);
		struct measure total;

		order[i] = i;
		times_add(&nodes[i].total, nodes[i].self);
		if (nodes[i].parent)
			times_add(&nodes[nodes[i].parent - 1].total, nodes[i].total);
		total = measure_of(builder, nodes[i].place, nodes[i].total);
		nodes[i].rank = order_rank(builder->order, &total, &run);
	}
	qsort_r(order, count, sizeof(u32), compare_nodes, nodes);
	for (size_t at = count; at--;)
		if (nodes[order[at]].parent)
			nodes[nodes[order[at]].parent - 1].first_child = at + 1;
	emit(builder, order, percent_limit, processes);
}

void process_tree_find(struct selection *selection, double percent_limit, struct order order,
		       process_row_vec *processes)
{
	const struct steps *steps = names_steps(&selection->names);
	auto_free u32 *last_programs = xcalloc_array(steps->programs.all.count, sizeof(u32));
	auto_free u32 *first_nodes = xcalloc_array(steps->programs.all.count, sizeof(u32));
	struct builder builder = { selection, steps, order, .first_nodes = first_nodes,
				   .last_programs = last_programs };

	for (u32 i = 0; i < steps->programs.all.count; i++)
		last_programs[steps->programs.all.at[i].process] = i;
	add_up(&builder);
	if (builder.nodes.count)
		arrange(&builder, percent_limit, processes);
	vec_deinit(&builder.nodes);
	vec_deinit(&builder.ancestors);
	map_deinit(&builder.index);
}
