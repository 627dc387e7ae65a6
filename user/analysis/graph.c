// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph.h"

/* A node's label is a name, with this bit for an inlined function. */
#define LABEL_INLINED (1U << 31)

void graph_builder_add(struct graph_builder *builder, u32 context, const struct slice *slice)
{
	u32 no_stack = names_no_stack(slice);
	u64 key = (u64)context << 32 | (slice->stack ?: ~no_stack);
	u64 number = map_get(&builder->index_of, key);

	if (!number) {
		*vec_push(&builder->times) =
			(struct stack_time){ context, slice->stack, no_stack, {} };
		number = builder->times.count;
		map_set(&builder->index_of, key, number);
	}
	weight_add(&builder->times.at[number - 1].weight, slice->weight);
}

void graph_builder_deinit(struct graph_builder *builder)
{
	map_deinit(&builder->index_of);
	vec_deinit(&builder->times);
	vec_deinit(&builder->seen);
}

/* Outermost first. */
static void list_callers(const struct recording *rec, u32 stack, u32 stop, u32_vec *path)
{
	size_t count = 0;

	for (u32 at = stack; at != stop; at = rec->stacks.at[at].caller)
		count++;
	path->count = 0;
	vec_reserve(path, count);
	for (path->count = count; count; stack = rec->stacks.at[stack].caller)
		path->at[--count] = stack;
}

void graph_for_each_match(struct graph_builder *builder, graph_visitor *visit, void *context)
{
	const struct recording *rec = builder->names->rec;
	bool along = builder->options->children && key_list_has_code(&builder->options->keys);
	u32_vec path = {};

	builder->seen.count = 0;
	vec_for_each(time, &builder->times) {
		u32 stamp = time - builder->times.at + 1;

		if (!along || !time->stack) {
			u32 own = key_list_own_stack(&builder->options->keys, rec, time->stack);

			visit(time, builder->row_at(builder, time, own), own, context);
			continue;
		}
		list_callers(rec, time->stack, 0, &path);
		vec_for_each(stack, &path) {
			u32 row = builder->row_at(builder, time, *stack);

			while (builder->seen.count <= row)
				*vec_push(&builder->seen) = 0;
			if (builder->seen.at[row] != stamp)
				visit(time, row, *stack, context);
			builder->seen.at[row] = stamp;
		}
	}
	vec_deinit(&path);
}

static u32 add_node(struct call_tree *tree, u32 parent, u32 label, struct weight weight)
{
	u64 key = (u64)parent << 32 | label, number = map_get(&tree->index_of, key);

	if (!number) {
		*vec_push(&tree->nodes) = (struct call_node){ parent, label, {} };
		number = tree->nodes.count;
		map_set(&tree->index_of, key, number);
	}
	weight_add(&tree->nodes.at[number - 1].weight, weight);
	return number;
}

static u32 label_of(struct names *names, u32 stack)
{
	const struct frame *frame = &names->rec->frames.at[names->rec->stacks.at[stack].frame];

	return names_symbol(names, frame->symbol) |
	       (frame->flags & FRAME_INLINED ? LABEL_INLINED : 0);
}

/* A row that is a function is not repeated at the top of its own tree. */
void call_tree_add(struct call_tree *tree, struct graph_builder *builder,
		   const struct stack_time *time, u32 match)
{
	const struct profile_options *options = builder->options;
	const struct recording *rec = builder->names->rec;
	bool is_function = key_list_has(&options->keys, KEY_SYM);
	u32 outside = rec->stacks.at[match].caller, node = 0;
	u32_vec path = {};

	if (!time->stack) {
		if (!is_function)
			add_node(tree, 0, time->no_stack, time->weight);
	} else if (options->graph == GRAPH_CALLERS) {
		for (u32 at = is_function ? outside : match; at; at = rec->stacks.at[at].caller)
			node = add_node(tree, node, label_of(builder->names, at), time->weight);
	} else {
		bool from_row = options->children && key_list_has_code(&options->keys);

		list_callers(rec, time->stack,
			     !from_row	 ? 0 :
			     is_function ? match :
					   outside,
			     &path);
		vec_for_each(at, &path)
			node = add_node(tree, node, label_of(builder->names, *at), time->weight);
		vec_deinit(&path);
	}
}

/* Siblings together, and the heaviest last, since they are then taken from a stack. */
static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct call_node *nodes = context;
	u32 i = *(const u32 *)left, j = *(const u32 *)right;

	return COMPARE(nodes[i].parent, nodes[j].parent)		?:
		       weight_compare(nodes[i].weight, nodes[j].weight) ?:
									  COMPARE(j, i);
}

struct flattening {
	const struct call_tree *tree;
	u32_vec order;
	struct map first_part; /* by parent: a place in the order, + 1 */
	VEC(struct pending_branch {
		u32 node;
		struct branch branch;
	})
	pending;
};

/* An only part follows its parent at the same depth, so that a long chain does not drift right. */
static void push_parts(struct flattening *state, u32 parent, u32 depth, u32 level)
{
	size_t found = map_get(&state->first_part, parent), first = found - 1, end = first;
	const struct call_node *nodes = state->tree->nodes.at;

	if (!found)
		return;
	while (end < state->order.count && nodes[state->order.at[end]].parent == parent)
		end++;
	for (size_t at = first; at < end; at++) {
		bool forks = !parent || end - first > 1;

		*vec_push(&state->pending) = (struct pending_branch){
			state->order.at[at],
			{ .depth = depth + (forks && parent), .level = level, .starts = forks }
		};
	}
}

void call_tree_flatten(struct call_tree *tree, const struct graph_builder *builder,
		       struct scope_profile *scope)
{
	const struct recording *rec = builder->names->rec;
	struct flattening state = { .tree = tree };

	for (u32 i = 0; i < tree->nodes.count; i++)
		if (measure_in(rec, scope->scope, tree->nodes.at[i].weight).share >=
		    builder->options->graph_limit)
			*vec_push(&state.order) = i;
	if (state.order.count)
		qsort_r(state.order.at, state.order.count, sizeof(u32), compare_nodes,
			tree->nodes.at);
	for (size_t at = state.order.count; at--;)
		map_set(&state.first_part, tree->nodes.at[state.order.at[at]].parent, at + 1);
	push_parts(&state, 0, 0, 0);
	while (state.pending.count) {
		struct pending_branch next = state.pending.at[--state.pending.count];
		const struct call_node *node = &tree->nodes.at[next.node];

		next.branch.name = node->label & ~LABEL_INLINED;
		next.branch.inlined = node->label & LABEL_INLINED;
		next.branch.measure = measure_in(rec, scope->scope, node->weight);
		*vec_push(&scope->branches) = next.branch;
		push_parts(&state, next.node + 1, next.branch.depth, next.branch.level + 1);
	}
	vec_deinit(&state.order);
	vec_deinit(&state.pending);
	map_deinit(&state.first_part);
	map_deinit(&tree->index_of);
	vec_deinit(&tree->nodes);
}
