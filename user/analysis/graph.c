// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph.h"

static bool has_callees_in_rows(const struct graph_builder *graph)
{
	return graph->options->children && key_list_has_code(&graph->options->keys);
}

static u32 row_of(struct graph_builder *graph, const struct call_path *node, u32 stack)
{
	u32 row = graph->row_at(graph, node->context, stack, LABEL_NAME(node->label));

	vec_reach(&graph->nodes_of, row);
	return row;
}

static void match_ends(struct graph_builder *graph)
{
	vec_for_each(node, &graph->paths.nodes) {
		u32 own, row;

		if (!node->self.wall_ns && !node->self.cpu_ns)
			continue;
		own = key_list_own_stack(&graph->options->keys, graph->paths.merger.names->rec,
					 node->stack);
		row = row_of(graph, node, own);
		*vec_push(&graph->nodes_of.at[row]) = node - graph->paths.nodes.at;
	}
}

/* @open counts, for each row, its nodes between the root and the one in hand. */
static void match_outermost(struct graph_builder *graph, u32 root, u32_vec *open)
{
	const struct call_path *nodes = graph->paths.nodes.at;
	u32_vec rows = {};

	for (u32 at = nodes[root].first_child; at;) {
		u32 row = row_of(graph, &nodes[at], nodes[at].stack);

		if (!(*vec_slot(open, row))++)
			*vec_push(&graph->nodes_of.at[row]) = at;
		*vec_push(&rows) = row;
		if (nodes[at].first_child) {
			at = nodes[at].first_child;
			continue;
		}
		for (; rows.count; at = nodes[at].parent) {
			open->at[rows.at[--rows.count]]--;
			if (nodes[at].next_sibling)
				break;
		}
		at = nodes[at].next_sibling;
	}
	vec_deinit(&rows);
}

void graph_match_rows(struct graph_builder *graph)
{
	const struct call_path *nodes = graph->paths.nodes.at;
	u32_vec open = {};

	merger_deinit(&graph->paths.merger);
	graph->totals = xcalloc_array(graph->paths.nodes.count, sizeof(*graph->totals));
	if (!has_callees_in_rows(graph)) {
		match_ends(graph);
		return;
	}
	for (size_t i = graph->paths.nodes.count; i--;) {
		weight_add(&graph->totals[i], nodes[i].self);
		if (nodes[i].parent)
			weight_add(&graph->totals[nodes[i].parent], graph->totals[i]);
	}
	vec_for_each(root, &graph->paths.roots)
		match_outermost(graph, *root, &open);
	vec_deinit(&open);
}

static struct weight weight_of(const struct graph_builder *graph, u32 node)
{
	return has_callees_in_rows(graph) ? graph->totals[node] : graph->paths.nodes.at[node].self;
}

struct weight graph_row_total(const struct graph_builder *graph, u32 row)
{
	struct weight total = {};

	if (row < graph->nodes_of.count)
		vec_for_each(node, &graph->nodes_of.at[row])
			weight_add(&total, weight_of(graph, *node));
	return total;
}

/* A node of the paths, and the time with which it counts in a branch. */
struct match {
	u32 node;
	struct weight weight;
};

typedef VEC(struct match) match_vec;

/* A branch that is yet to be listed, with the nodes that it is made of. */
struct shoot {
	struct branch branch;
	u32 order;
	match_vec matches;
};

typedef VEC(struct shoot) shoot_vec;

static void add_match(match_vec *matches, u32 node, struct weight weight)
{
	if (weight.wall_ns || weight.cpu_ns)
		*vec_push(matches) = (struct match){ node, weight };
}

/* Adds what comes after @match, in the direction of the graph. */
static void follow(const struct graph_builder *graph, struct match match, match_vec *next)
{
	const struct call_path *nodes = graph->paths.nodes.at, *node = &nodes[match.node];

	if (graph->options->graph != GRAPH_CALLERS) {
		for (u32 child = node->first_child; child; child = nodes[child].next_sibling)
			add_match(next, child, graph->totals[child]);
	} else if (nodes[node->parent].parent) {
		add_match(next, node->parent, match.weight);
	}
}

/* The heaviest last, since they are then taken from a stack. */
static int compare_shoots(const void *left, const void *right)
{
	const struct shoot *a = left, *b = right;

	return weight_compare(a->branch.measure.weight, b->branch.measure.weight) ?:
		       COMPARE(b->order, a->order);
}

static void gather_by_label(struct graph_builder *graph, const match_vec *matches,
			    shoot_vec *shoots)
{
	const struct call_path *nodes = graph->paths.nodes.at;

	vec_for_each(match, matches) {
		u32 label = nodes[match->node].label;
		struct shoot *shoot;

		if (!*vec_slot(&graph->groups, label)) {
			*vec_push(shoots) =
				(struct shoot){ .branch = { .name = LABEL_NAME(label),
							    .inlined = label & LABEL_INLINED },
						.order = match->node };
			graph->groups.at[label] = shoots->count;
		}
		shoot = &shoots->at[graph->groups.at[label] - 1];
		shoot->order = MIN(shoot->order, match->node);
		weight_add(&shoot->branch.measure.weight, match->weight);
		*vec_push(&shoot->matches) = *match;
	}
	vec_for_each(match, matches)
		graph->groups.at[nodes[match->node].label] = 0;
}

/* An only part follows its parent at the same depth, so that a long chain does not drift right. */
static void push_parts(struct graph_builder *graph, const match_vec *matches,
		       const struct scope *scope, const struct branch *parent, shoot_vec *pending)
{
	size_t first = pending->count, kept = first;

	gather_by_label(graph, matches, pending);
	for (size_t i = first; i < pending->count; i++) {
		struct shoot *shoot = &pending->at[i];

		shoot->branch.measure = measure_in(graph->paths.merger.names->rec, scope,
						   shoot->branch.measure.weight);
		if (shoot->branch.measure.share >= graph->options->graph_limit)
			pending->at[kept++] = *shoot;
		else
			vec_deinit(&shoot->matches);
	}
	pending->count = kept;
	if (kept > first)
		qsort(pending->at + first, kept - first, sizeof(struct shoot), compare_shoots);
	for (size_t i = first; i < kept; i++) {
		struct branch *branch = &pending->at[i].branch;

		branch->starts = !parent || kept - first > 1;
		branch->depth = parent ? parent->depth + branch->starts : 0;
		branch->level = parent ? parent->level + 1 : 0;
	}
}

/* Without children, a row has only the stacks that end in it. This makes the totals theirs. */
static void weigh_from_ends(struct graph_builder *graph, const u32_vec *ends, u32_vec *touched)
{
	const struct call_path *nodes = graph->paths.nodes.at;
	bool is_function = key_list_has(&graph->options->keys, KEY_SYM);

	vec_for_each(end, ends) {
		for (u32 at = nodes[*end].stack || !is_function ? *end : 0; at;
		     at = nodes[at].parent) {
			if (!graph->totals[at].wall_ns && !graph->totals[at].cpu_ns)
				*vec_push(touched) = at;
			weight_add(&graph->totals[at], nodes[*end].self);
		}
	}
}

/* A row that is a function is not repeated at the top of its own tree. */
static void find_top(struct graph_builder *graph, u32 row, u32_vec *touched, match_vec *top)
{
	const struct profile_options *options = graph->options;
	const struct call_path *nodes = graph->paths.nodes.at;
	bool along = has_callees_in_rows(graph);
	bool skips_inlined = !along && !key_list_has(&options->keys, KEY_SRCLINE);

	if (options->graph != GRAPH_CALLERS && !along) {
		weigh_from_ends(graph, &graph->nodes_of.at[row], touched);
		vec_for_each(node, touched)
			if (!nodes[*node].parent)
				follow(graph, (struct match){ .node = *node }, top);
		return;
	}
	vec_for_each(node, &graph->nodes_of.at[row]) {
		struct match match = { *node, weight_of(graph, *node) };

		if (!key_list_has(&options->keys, KEY_SYM)) {
			add_match(top, match.node, match.weight);
			continue;
		}
		while (skips_inlined && nodes[match.node].label & LABEL_INLINED &&
		       nodes[nodes[match.node].parent].parent)
			match.node = nodes[match.node].parent;
		follow(graph, match, top);
	}
}

/* Only a branch that is shown is split further, so the work follows the size of the output. */
void graph_grow_branches(struct graph_builder *graph, u32 row, struct scope_profile *scope)
{
	shoot_vec pending = {};
	u32_vec touched = {};
	match_vec next = {};

	if (row >= graph->nodes_of.count)
		return;
	find_top(graph, row, &touched, &next);
	push_parts(graph, &next, scope->scope, NULL, &pending);
	while (pending.count) {
		struct shoot shoot = pending.at[--pending.count];

		*vec_push(&scope->branches) = shoot.branch;
		next.count = 0;
		vec_for_each(match, &shoot.matches)
			follow(graph, *match, &next);
		vec_deinit(&shoot.matches);
		push_parts(graph, &next, scope->scope, &shoot.branch, &pending);
	}
	vec_for_each(node, &touched)
		graph->totals[*node] = (struct weight){};
	vec_deinit(&pending);
	vec_deinit(&touched);
	vec_deinit(&next);
}

void graph_deinit(struct graph_builder *graph)
{
	call_paths_deinit(&graph->paths);
	free(graph->totals);
	vec_for_each(nodes, &graph->nodes_of)
		vec_deinit(nodes);
	vec_deinit(&graph->nodes_of);
	vec_deinit(&graph->groups);
}
