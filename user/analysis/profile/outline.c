// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "analysis/profile/outline.h"

/* One node being shared out among its parts. */
struct splitter {
	struct outline *outline;
	struct names *names;
	struct node whole;
	struct node blank; /* what its parts have in common */
	enum metric metric;
	struct interner labels;
	u32_vec counted; /* by part: the latest row that went to it, + 1 */
};

static const struct table *table_of(const struct outline *outline)
{
	return &outline->stacks->table;
}

/* The next frame from @member's, in the direction of the calls, or 0. */
static u32 next_frame(const struct outline *outline, struct member member)
{
	const struct stack *stacks = outline->stacks->selection->rec->stacks.at;
	u32 at = table_stack(table_of(outline), member.row);

	if (!outline->options->callees)
		return member.at ? stacks[member.at].caller : at;
	if (at == member.at)
		return 0;
	while (stacks[at].caller != member.at)
		at = stacks[at].caller;
	return at;
}

static bool leads_on(const struct outline *outline, const struct node *node, struct member member)
{
	const struct stack_table *stacks = outline->stacks;

	if (node->kind == NODE_SCOPE ||
	    (node->kind == NODE_KEYS && node->end_key < stacks->keys.count))
		return true;
	return next_frame(outline, member);
}

/* A row that comes to a part again, through recursion, counts once and at its outermost frame. */
static void add_member(struct splitter *splitter, const u32 *label, size_t length,
		       struct member member, bool own)
{
	struct outline *outline = splitter->outline;
	const struct table *table = table_of(outline);
	const struct sample_labels *labels = table_labels(table, member.row);
	struct costs costs = table_costs(table, member.row);
	bool added;
	u32 index = interner_add(&splitter->labels, label, length * sizeof(u32), &added);
	struct node *part;

	if (added) {
		part = vec_push(&outline->nodes);
		*part = splitter->blank;
		memcpy(part->values + part->first_key, label, length * sizeof(u32));
		part->place = labels->place;
		part->named = member.row;
		*vec_push(&splitter->counted) = 0;
	}
	part = &outline->nodes.at[splitter->whole.first_part + index];
	if (own)
		part->self += costs.of[splitter->metric];
	if (splitter->counted.at[index] == member.row + 1) {
		part->members.at[part->members.count - 1] = member;
		return;
	}
	splitter->counted.at[index] = member.row + 1;
	*vec_push(&part->members) = member;
	costs_add(&part->measure.cost, &costs);
	if (labels_opened(labels) > labels_opened(table_labels(table, part->named)))
		part->named = member.row;
}

static void add_row(struct splitter *splitter, u32 row, u32 stack, u32 at)
{
	const struct stack_table *stacks = splitter->outline->stacks;
	u32 label[MAX_KEYS], length = 0;

	for (u32 i = splitter->blank.first_key; i < splitter->blank.end_key; i++)
		label[length++] = table_value_at(&stacks->table, row, i, stack);
	add_member(splitter, label, length, (struct member){ row, at },
		   stack == stack_table_own_stack(stacks, row));
}

static void split_by_keys(struct splitter *splitter, struct member member)
{
	struct outline *outline = splitter->outline;
	const struct stack_table *stacks = outline->stacks;
	u32 stack = table_stack(&stacks->table, member.row);
	u32 own = stack_table_own_stack(stacks, member.row);

	if (!outline->options->children || !stack || !key_list_has_code(&stacks->keys)) {
		bool from_row = !outline->options->callees && key_list_has(&stacks->keys, KEY_SYM);

		add_row(splitter, member.row, own, from_row ? own : 0);
		return;
	}
	for (u32 at = stack; at; at = splitter->names->rec->stacks.at[at].caller)
		if (!outline->options->search || search_finds_row(&outline->search, member.row, at))
			add_row(splitter, member.row, at, at);
}

static void split_by_call(struct splitter *splitter, struct member member)
{
	const struct outline *outline = splitter->outline;
	const struct recording *rec = splitter->names->rec;
	u32 stack = table_stack(table_of(outline), member.row);
	bool first = outline->options->focus && splitter->whole.kind != NODE_CALL;
	u32 at = first ? outline->focus[stack] : next_frame(outline, member);
	u32 label[2] = { table_stand_in(table_of(outline), member.row) };

	if (at) {
		label[0] = key_frame_value(splitter->names, KEY_SYM, at);
		label[1] = !first && rec->frames.at[rec->stacks.at[at].frame].flags & FRAME_INLINED;
	} else if (stack || splitter->whole.kind == NODE_CALL) {
		return;
	}
	add_member(splitter, label, 2, (struct member){ member.row, at }, at == stack);
}

static void split_by_scope(struct splitter *splitter, struct member member)
{
	const struct stack_table *stacks = splitter->outline->stacks;
	u32 place = table_labels(&stacks->table, member.row)->place;
	u32 name = names_string(splitter->names, selection_scope(stacks->selection, place)->name);

	add_member(splitter, (u32[]){ name, place }, 2, member, false);
}

static struct node blank_part(const struct outline *outline, const struct node *whole)
{
	const struct outline_options *options = outline->options;
	u32 nr_keys = outline->stacks->keys.count;

	if (whole->kind == NODE_ROOT && options->place == OUTLINE_ALL_SCOPES)
		return (struct node){ .kind = NODE_SCOPE };
	if (options->focus || whole->kind == NODE_CALL || whole->end_key == nr_keys)
		return (struct node){ .kind = NODE_CALL };
	return (struct node){ .kind = NODE_KEYS,
			      .first_key = whole->end_key,
			      .end_key = options->nested ? whole->end_key + 1 : nr_keys };
}

static enum key key_of(const struct outline *outline, const struct node *node, u32 place)
{
	return node->kind == NODE_KEYS ? outline->stacks->keys.at[place] : KEY_SYM;
}

static u32 end_of_values(const struct node *node)
{
	return MAX(node->end_key, 1);
}

static void finish_part(struct outline *outline, struct node *part, u32 id)
{
	const struct stack_table *stacks = outline->stacks;
	const struct selection *selection = stacks->selection;

	part->measure = measure_at(selection, part->place, part->measure.cost);
	part->inlined = part->kind == NODE_CALL && part->values[1];
	part->id = id + part->inlined;
	for (u32 i = part->first_key; i < end_of_values(part); i++) {
		enum key key = key_of(outline, part, i);
		const char *name = key_infos[key].numeric ?
					   NULL :
					   names_text(&selection->names, part->values[i]);

		part->id = name ? crc32(part->id, (const u8 *)name, strlen(name) + 1) :
				  crc32(part->id, (const u8 *)&part->values[i], sizeof(u32));
		if (outline->options->search && part->kind != NODE_SCOPE && part->kind != NODE_IDLE)
			part->found |= search_finds_value(&outline->search, key, part->values[i],
							  table_comm(&stacks->table, part->named));
	}
	for (size_t i = 0; i < part->members.count && !part->has_parts; i++)
		part->has_parts = leads_on(outline, part, part->members.at[i]);
}

static int compare_names(const struct outline *outline, const struct node *a, const struct node *b)
{
	const struct names *names = &outline->stacks->selection->names;
	int order = COMPARE(a->kind, b->kind);

	for (u32 i = a->first_key; !order && i < end_of_values(a); i++)
		order = key_infos[key_of(outline, a, i)].numeric ?
				COMPARE(a->values[i], b->values[i]) :
				strcmp(names_text(names, a->values[i]),
				       names_text(names, b->values[i]));
	return order;
}

static int compare_parts(const void *left, const void *right, void *context)
{
	const struct outline *outline = context;
	const struct node *a = left, *b = right;
	enum outline_order wanted = outline->options->order;
	struct order by = { wanted == ORDER_CPU		? ORDER_BY_METRIC :
			    wanted == ORDER_PARALLELISM ? ORDER_BY_PARALLELISM :
							  0,
			    METRIC_CPU };
	int order = wanted == ORDER_NAME ? compare_names(outline, a, b) :
					   COMPARE(order_rank(by, &b->measure, NULL),
						   order_rank(by, &a->measure, NULL));

	order = order ?: costs_compare(&b->measure.cost, &a->measure.cost);
	return order ?: COMPARE(a->self, b->self) ?: compare_names(outline, a, b);
}

void outline_split(struct outline *outline, u32 index)
{
	struct splitter splitter = { .outline = outline,
				     .names = &outline->stacks->selection->names,
				     .metric = metric_default(outline->stacks->selection->rec),
				     .whole = outline->nodes.at[index] };
	struct node *whole = &splitter.whole;

	if (whole->first_part)
		return;
	splitter.blank = blank_part(outline, whole);
	whole->first_part = outline->nodes.count;
	vec_for_each(member, &whole->members) {
		if (splitter.blank.kind == NODE_SCOPE)
			split_by_scope(&splitter, *member);
		else if (splitter.blank.kind == NODE_KEYS)
			split_by_keys(&splitter, *member);
		else
			split_by_call(&splitter, *member);
	}
	if (whole->kind == NODE_ROOT && outline->idle_ns)
		*vec_push(&outline->nodes) =
			(struct node){ .kind = NODE_IDLE,
				       .place = whole->place,
				       .values = { NAME_IDLE },
				       .measure.cost.wall_ns = outline->idle_ns };
	whole->nr_parts = outline->nodes.count - whole->first_part;
	for (size_t i = whole->first_part; i < outline->nodes.count; i++)
		finish_part(outline, &outline->nodes.at[i], whole->id);
	qsort_r(outline->nodes.at + whole->first_part, whole->nr_parts, sizeof(struct node),
		compare_parts, outline);
	vec_deinit(&whole->members);
	outline->nodes.at[index] = *whole;
	interner_deinit(&splitter.labels);
	vec_deinit(&splitter.counted);
}

static bool is_wanted(struct outline *outline, u32 row, bool deep)
{
	const struct outline_options *options = outline->options;
	const struct sample_labels *labels = table_labels(table_of(outline), row);

	if (options->place != OUTLINE_ALL_SCOPES && options->place != labels->place)
		return false;
	if (labels->source == SOURCE_IDLE)
		return options->place != OUTLINE_ALL_SCOPES && !options->search && !options->focus;
	if (options->focus && !outline->focus[table_stack(table_of(outline), row)])
		return false;
	if (!options->search)
		return true;
	return deep ? search_finds_stack(&outline->search, row) :
		      search_finds_row(&outline->search, row,
				       stack_table_own_stack(outline->stacks, row));
}

static void fill_root(struct outline *outline, struct node *root, bool deep)
{
	for (u32 row = 0; row < table_of(outline)->rows.count; row++) {
		struct costs costs = table_costs(table_of(outline), row);

		if (!is_wanted(outline, row, deep))
			continue;
		if (table_labels(table_of(outline), row)->source == SOURCE_IDLE)
			outline->idle_ns += costs.wall_ns;
		else
			*vec_push(&root->members) = (struct member){ row, 0 };
		costs_add(&root->measure.cost, &costs);
	}
}

/* A stack comes after its caller. */
static u32 *find_function(struct names *names, const char *function)
{
	const struct recording *rec = names->rec;
	u32 name = interner_add_text(&names->texts, function);
	u32 *outermost = xcalloc_array(rec->stacks.count, sizeof(u32));

	for (u32 at = 1; at < rec->stacks.count; at++) {
		outermost[at] = outermost[rec->stacks.at[at].caller];
		if (!outermost[at] && key_frame_value(names, KEY_SYM, at) == name)
			outermost[at] = at;
	}
	return outermost;
}

void outline_init(struct outline *outline, const struct stack_table *stacks,
		  const struct outline_options *options)
{
	struct selection *selection = stacks->selection;
	bool deep = options->children || options->focus;
	struct node root = { .kind = NODE_ROOT, .place = options->place };

	*outline = (struct outline){ .stacks = stacks,
				     .options = options,
				     .search = { .stacks = stacks, .text = options->search } };
	if (options->focus)
		outline->focus = find_function(&selection->names, options->focus);
	fill_root(outline, &root, deep);
	/* Where no row has the text, the stacks are searched. */
	if (options->search && !deep && !root.members.count)
		fill_root(outline, &root, true);
	if (root.place != OUTLINE_ALL_SCOPES)
		root.measure = measure_at(selection, root.place, root.measure.cost);
	*vec_push(&outline->nodes) = root;
}

void outline_deinit(struct outline *outline)
{
	vec_for_each(node, &outline->nodes)
		vec_deinit(&node->members);
	vec_deinit(&outline->nodes);
	search_deinit(&outline->search);
	free(outline->focus);
}

const char *outline_function(const struct outline *outline, const struct node *node)
{
	if (node->kind != NODE_KEYS && node->kind != NODE_CALL)
		return NULL;
	for (u32 i = node->first_key; i < end_of_values(node); i++)
		if (key_of(outline, node, i) == KEY_SYM && node->values[i] != NAME_UNSAMPLED &&
		    node->values[i] != NAME_LOST && node->values[i] != NAME_UNPLACED &&
		    node->values[i] != NAME_IDLE)
			return names_text(&outline->stacks->selection->names, node->values[i]);
	return NULL;
}
