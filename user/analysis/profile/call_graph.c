// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/call_graph.h"

static bool has_callees_in_rows(const struct graph_builder *graph)
{
	return graph->options->children && key_list_has_code(&graph->options->keys);
}

void graph_init(struct graph_builder *graph, struct selection *selection,
		const struct profile_options *options, struct table *rows)
{
	*graph = (struct graph_builder){ .selection = selection, .options = options, .rows = rows };
	call_tree_init(&graph->tree, &selection->names,
		       key_list_has(&options->keys, KEY_SRCLINE) ? MERGE_BY_LINE :
								   MERGE_BY_FUNCTION,
		       METRIC_BIT(METRIC_WALL) | METRIC_BIT(metric_of_overhead(selection->rec)) |
			       metrics_of_event(selection->rec));
}

void graph_add_row(struct graph_builder *graph, const struct table *stacks, u32 row)
{
	u32 group = stacks->rows.at[row].group;
	struct graph_root *root = vec_slot(&graph->roots, group);

	if (!root->node)
		*root = (struct graph_root){ call_tree_append(&graph->tree, 0, 0, CALL_HEADING),
					     *table_labels(stacks, row) };
	call_tree_add_row(&graph->tree, root->node, stacks, row);
}

/* The tree's first two metrics lie as in a weight. */
static struct weight *cost_of(const struct graph_builder *graph, u32 node)
{
	return (struct weight *)call_tree_cost(&graph->tree, node);
}

static struct costs costs_of(const struct graph_builder *graph, struct weight weight)
{
	struct costs costs = { .wall_ns = weight.wall_ns };

	costs.of[graph->tree.costs.metrics[1]] = weight.cpu_ns;
	return costs;
}

/* A frame has a frame above it, unless it is outermost. */
static bool has_caller(const struct call_node *nodes, u32 node)
{
	return nodes[nodes[node].parent].parent;
}

static u32 row_of(struct graph_builder *graph, const struct graph_root *root, u32 node, u32 stack)
{
	u32 row = table_row_at(graph->rows, &root->labels, stack, graph->tree.nodes.at[node].name);

	vec_reach(&graph->nodes_of, row);
	return row;
}

static void match_ends(struct graph_builder *graph)
{
	const struct call_node *nodes = graph->tree.nodes.at;
	auto_free u32 *roots = xcalloc_array(graph->tree.nodes.count, sizeof(u32));

	vec_for_each(root, &graph->roots)
		roots[root->node] = root - graph->roots.at;
	for (u32 node = 1; node < graph->tree.nodes.count; node++) {
		u32 row;

		if (nodes[node].parent)
			roots[node] = roots[nodes[node].parent];
		if (!cost_of(graph, node)->wall_ns && !cost_of(graph, node)->cpu_ns)
			continue;
		row = row_of(graph, &graph->roots.at[roots[node]], node,
			     key_list_own_stack(&graph->options->keys, graph->selection->rec,
						nodes[node].stack));
		*vec_push(&graph->nodes_of.at[row]) = node;
	}
}

/* Under one root, the nodes of one look are in one row. */
struct look_memo {
	u32 root;
	u32 row;
};

typedef VEC(struct look_memo) look_memo_vec;

static u32 row_of_node(struct graph_builder *graph, const struct graph_root *root, u32 index,
		       look_memo_vec *memos)
{
	const struct call_node *node = &graph->tree.nodes.at[index];
	struct look_memo *memo;

	if (node->look & CALL_LOOK_BY_NAME)
		return row_of(graph, root, index, node->stack);
	memo = vec_slot(memos, node->look);
	if (memo->root != root->node)
		*memo = (struct look_memo){ root->node, row_of(graph, root, index, node->stack) };
	return memo->row;
}

/* @open counts, for each row, its nodes between the root and the one in hand. */
static void match_outermost(struct graph_builder *graph, const struct graph_root *root,
			    u32_vec *open, look_memo_vec *memos)
{
	const struct call_node *nodes = graph->tree.nodes.at;
	u32_vec rows = {};

	for (u32 at = nodes[root->node].first_child; at;) {
		u32 row = row_of_node(graph, root, at, memos);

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
		at = at == root->node ? 0 : nodes[at].next_sibling;
	}
	vec_deinit(&rows);
}

void graph_match_rows(struct graph_builder *graph)
{
	look_memo_vec memos = {};
	u32_vec open = {};

	call_tree_seal(&graph->tree);
	if (!has_callees_in_rows(graph)) {
		match_ends(graph);
		graph->totals = xcalloc_array(graph->tree.nodes.count, sizeof(*graph->totals));
		return;
	}
	call_tree_sum_up(&graph->tree);
	vec_for_each(root, &graph->roots)
		if (root->node)
			match_outermost(graph, root, &open, &memos);
	vec_deinit(&memos);
	vec_deinit(&open);
}

struct costs graph_row_total(const struct graph_builder *graph, u32 row)
{
	const struct cost_array *array = &graph->tree.costs;
	struct weight weight = {};
	struct costs total;

	if (row >= graph->nodes_of.count)
		return costs_of(graph, weight);
	vec_for_each(node, &graph->nodes_of.at[row])
		weight_add(&weight, *cost_of(graph, *node));
	total = costs_of(graph, weight);
	for (u32 i = 2; i < array->width; i++)
		vec_for_each(node, &graph->nodes_of.at[row])
			total.of[array->metrics[i]] += cost_array_at(array, *node)[i];
	return total;
}

/* A node of the tree, and the time with which it counts in a branch. */
struct match {
	u32 node;
	struct weight weight;
};

typedef VEC(struct match) match_vec;

/* A branch that is yet to be listed, with the nodes that it is made of. */
struct pending_branch {
	struct branch branch;
	u32 order;
	struct weight weight;
	match_vec matches;
};

typedef VEC(struct pending_branch) pending_branch_vec;

static void add_match(match_vec *matches, u32 node, struct weight weight)
{
	if (weight.wall_ns || weight.cpu_ns)
		*vec_push(matches) = (struct match){ node, weight };
}

/* Adds what comes after @match, in the direction of the graph. */
static void follow(const struct graph_builder *graph, struct match match, match_vec *next)
{
	const struct call_node *nodes = graph->tree.nodes.at, *node = &nodes[match.node];

	if (graph->options->graph != GRAPH_CALLERS) {
		for (u32 child = node->first_child; child; child = nodes[child].next_sibling)
			add_match(next, child,
				  graph->totals ? graph->totals[child] : *cost_of(graph, child));
	} else if (has_caller(nodes, match.node)) {
		add_match(next, node->parent, match.weight);
	}
}

/* The heaviest last, since they are then taken from a stack. */
static int compare_pending(const void *left, const void *right)
{
	const struct pending_branch *a = left, *b = right;

	return costs_compare(&a->branch.measure.cost, &b->branch.measure.cost) ?:
		       COMPARE(b->order, a->order);
}

static u32 label_of(const struct call_node *node)
{
	return node->name << 1 | node->inlined;
}

static void gather_by_label(struct graph_builder *graph, const match_vec *matches,
			    pending_branch_vec *pending)
{
	const struct call_node *nodes = graph->tree.nodes.at;

	vec_for_each(match, matches) {
		u32 label = label_of(&nodes[match->node]);
		struct pending_branch *part;

		if (!*vec_slot(&graph->groups, label)) {
			*vec_push(pending) = (struct pending_branch){
				.branch = { .name = nodes[match->node].name,
					    .inlined = nodes[match->node].inlined },
				.order = match->node
			};
			graph->groups.at[label] = pending->count;
		}
		part = &pending->at[graph->groups.at[label] - 1];
		part->order = MIN(part->order, match->node);
		weight_add(&part->weight, match->weight);
		*vec_push(&part->matches) = *match;
	}
	vec_for_each(match, matches)
		graph->groups.at[label_of(&nodes[match->node])] = 0;
}

/* An only part follows its parent at the same depth, so that a long chain does not drift right. */
static void push_parts(struct graph_builder *graph, const match_vec *matches,
		       const struct stretch *stretch, const struct branch *parent,
		       pending_branch_vec *pending)
{
	size_t first = pending->count, kept = first;

	gather_by_label(graph, matches, pending);
	for (size_t i = first; i < pending->count; i++) {
		struct pending_branch *part = &pending->at[i];

		part->branch.measure =
			measure_in(graph->selection->rec, stretch, costs_of(graph, part->weight));
		if (part->branch.measure.share >= graph->options->graph_limit)
			pending->at[kept++] = *part;
		else
			vec_deinit(&part->matches);
	}
	pending->count = kept;
	if (kept > first)
		qsort(pending->at + first, kept - first, sizeof(struct pending_branch),
		      compare_pending);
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
	const struct call_node *nodes = graph->tree.nodes.at;
	bool is_function = key_list_has(&graph->options->keys, KEY_SYM);

	vec_for_each(end, ends) {
		for (u32 at = nodes[*end].stack || !is_function ? *end : 0; at;
		     at = nodes[at].parent) {
			if (!graph->totals[at].wall_ns && !graph->totals[at].cpu_ns)
				*vec_push(touched) = at;
			weight_add(&graph->totals[at], *cost_of(graph, *end));
		}
	}
}

/* A row that is a function is not repeated at the top of its own tree. */
static void find_top(struct graph_builder *graph, u32 row, u32_vec *touched, match_vec *top)
{
	const struct profile_options *options = graph->options;
	const struct call_node *nodes = graph->tree.nodes.at;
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
		struct match match = { *node, *cost_of(graph, *node) };

		if (!key_list_has(&options->keys, KEY_SYM)) {
			add_match(top, match.node, match.weight);
			continue;
		}
		while (skips_inlined && nodes[match.node].inlined && has_caller(nodes, match.node))
			match.node = nodes[match.node].parent;
		follow(graph, match, top);
	}
}

/* Only a branch that is shown is split further, so the work follows the size of the output. */
void graph_grow_branches(struct graph_builder *graph, u32 row, struct scope_profile *scope)
{
	pending_branch_vec pending = {};
	u32_vec touched = {};
	match_vec next = {};

	if (row >= graph->nodes_of.count)
		return;
	find_top(graph, row, &touched, &next);
	push_parts(graph, &next, scope->stretch, NULL, &pending);
	while (pending.count) {
		struct pending_branch part = pending.at[--pending.count];

		*vec_push(&scope->branches) = part.branch;
		next.count = 0;
		vec_for_each(match, &part.matches)
			follow(graph, *match, &next);
		vec_deinit(&part.matches);
		push_parts(graph, &next, scope->stretch, &part.branch, &pending);
	}
	vec_for_each(node, &touched)
		graph->totals[*node] = (struct weight){};
	vec_deinit(&pending);
	vec_deinit(&touched);
	vec_deinit(&next);
}

void graph_deinit(struct graph_builder *graph)
{
	call_tree_deinit(&graph->tree);
	vec_deinit(&graph->roots);
	free(graph->totals);
	vec_for_each(nodes, &graph->nodes_of)
		vec_deinit(nodes);
	vec_deinit(&graph->nodes_of);
	vec_deinit(&graph->groups);
}
