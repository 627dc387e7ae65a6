// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph.h"

#define LEADING_ROWS 3
#define ENOUGH_SAMPLES 25 /* for an error of a fifth */

/* A row being added up. In a hierarchy there is one for each prefix of the keys. */
struct entry {
	struct row row;
	u64 named;	/* when the account that gave it its comm was opened */
	u32 place;	/* of its scope */
	u32 parent;	/* index + 1, or 0 */
	u32 turn;	/* where time is the first key that tells it from its siblings: that time */
	u32 first_part; /* once sorted: where the entries that it is the parent of begin */
	struct call_tree *tree;
};

/* An identity is a scope's place, then a value for each key. */
typedef u32 identity_t[NR_KEYS + 1];

struct builder {
	struct profile *profile;
	struct interner identities;
	VEC(struct entry) entries;
	struct graph_builder graph;
	struct interner contexts; /* identities without the values that depend on the frame */
	u32_vec context_comms;
	const struct steps *steps; /* if they are a key */
	struct run_list runs;
	struct map rows_at; /* from a context and a frame */
};

static struct entry *entry_for(struct builder *builder, const u32 *identity, size_t used,
			       u32 parent)
{
	bool added;
	u32 index = interner_add(&builder->identities, identity, (used + 1) * sizeof(u32), &added);
	struct entry *entry = added ? vec_push(&builder->entries) : &builder->entries.at[index];

	if (added) {
		*entry = (struct entry){ .place = identity[0], .parent = parent };
		entry->row.depth = builder->profile->options->hierarchy ? used - 1 : 0;
		memcpy(entry->row.values, identity + 1, used * sizeof(u32));
		if (builder->profile->options->keys.at[entry->row.depth] == KEY_TIME)
			entry->turn = identity[entry->row.depth + 1];
	}
	return entry;
}

static void add_to_graph(struct builder *builder, u32 *identity, const struct slice *slice)
{
	const struct key_list *keys = &builder->profile->options->keys;
	bool added;
	u32 context;

	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].of_code)
			identity[i + 1] = 0;
	context =
		interner_add(&builder->contexts, identity, (keys->count + 1) * sizeof(u32), &added);
	if (added)
		*vec_push(&builder->context_comms) =
			key_value(builder->graph.names, KEY_COMM, slice);
	graph_builder_add(&builder->graph, context, slice);
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	const struct profile_options *options = builder->profile->options;
	struct selection *selection = builder->profile->selection;
	identity_t identity = { selection->place[slice->account->label.scope] - 1 };
	u32 own = key_list_own_stack(&options->keys, selection->rec, slice->stack);
	size_t count = options->keys.count;
	u32 parent = 0;

	for (size_t i = 0; i < count; i++) {
		enum key key = options->keys.at[i];

		identity[i + 1] = own && key_infos[key].of_code ?
					  key_frame_value(&selection->names, key, own) :
					  key_value(&selection->names, key, slice);
	}
	for (size_t used = options->hierarchy ? 1 : count; used <= count; used++) {
		struct entry *entry = entry_for(builder, identity, used, parent);

		weight_add(&entry->row.self.weight, slice->weight);
		entry->row.nr_samples += slice->kind == SLICE_SAMPLED && !slice->continues;
		if (builder->steps)
			run_list_add(&builder->runs, entry - builder->entries.at, builder->steps,
				     names_step(&selection->names, slice->account));
		if (slice->account->label.opened >= entry->named) {
			entry->named = slice->account->label.opened;
			entry->row.comm = key_value(&selection->names, KEY_COMM, slice);
		}
		parent = entry - builder->entries.at + 1;
	}
	if (options->children || options->graph)
		add_to_graph(builder, identity, slice);
}

static void add_slice_by_time(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	const struct recording *rec = builder->profile->selection->rec;
	const struct scope *scope = &rec->scopes.at[slice->account->label.scope];

	slice_for_each_part(slice, rec->began, builder->profile->options->quantum_ns, scope->began,
			    scope_end(scope), add_slice, builder);
}

static void time_entries(struct builder *builder)
{
	const struct run_list *list = &builder->runs;

	run_list_sort(&builder->runs);
	for (const struct run *run = list->all.at; run && run < list->all.at + list->all.count;) {
		struct entry *entry = &builder->entries.at[run->row];

		run = run_list_sum(list, run, builder->profile->scopes.at[entry->place].scope,
				   &entry->row.runs);
	}
	run_list_deinit(&builder->runs);
}

static u32 row_at(struct graph_builder *graph, const struct stack_time *time, u32 stack)
{
	struct builder *builder = container_of(graph, struct builder, graph);
	const struct key_list *keys = &graph->options->keys;
	u64 key = (u64)time->context << 32 |
		  (stack ? graph->names->rec->stacks.at[stack].frame : ~time->no_stack);
	u32 number = map_get(&builder->rows_at, key);
	struct entry *entry;
	identity_t identity;

	if (number)
		return number - 1;
	memcpy(identity, interner_get(&builder->contexts, time->context),
	       (keys->count + 1) * sizeof(u32));
	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].of_code)
			identity[i + 1] =
				stack ? key_frame_value(graph->names, keys->at[i], stack) :
					time->no_stack;
	entry = entry_for(builder, identity, keys->count, 0);
	if (!entry->row.self.weight.cpu_ns)
		entry->row.comm = builder->context_comms.at[time->context];
	number = entry - builder->entries.at + 1;
	map_set(&builder->rows_at, key, number);
	return number - 1;
}

static void add_to_total(const struct stack_time *time, u32 row, u32 stack, void *context)
{
	struct builder *builder = context;

	weight_add(&builder->entries.at[row].row.total.weight, time->weight);
}

static void add_to_tree(const struct stack_time *time, u32 row, u32 stack, void *context)
{
	struct builder *builder = context;
	struct entry *entry = &builder->entries.at[row];

	if (entry->row.total.share <
	    MAX(builder->profile->options->graph_limit, builder->profile->options->percent_limit))
		return;
	entry->tree = entry->tree ?: xnew(struct call_tree);
	call_tree_add(entry->tree, &builder->graph, time, stack);
}

static void measure_entries(struct builder *builder)
{
	const struct recording *rec = builder->profile->selection->rec;

	vec_for_each(entry, &builder->entries) {
		struct scope_profile *scope = &builder->profile->scopes.at[entry->place];
		struct row *row = &entry->row;

		row->self = measure_in(rec, scope->scope, row->self.weight);
		row->total = builder->profile->options->children ?
				     measure_in(rec, scope->scope, row->total.weight) :
				     row->self;
		if (!entry->parent)
			weight_add(&scope->selected.weight, row->self.weight);
	}
	vec_for_each(scope, &builder->profile->scopes)
		scope->selected = measure_in(rec, scope->scope, scope->selected.weight);
}

/* Siblings together, the longest first. */
static int compare_entries(const void *left, const void *right, void *context)
{
	const struct entry *entries = context;
	u32 i = *(const u32 *)left, j = *(const u32 *)right;
	const struct entry *a = &entries[i], *b = &entries[j];

	return COMPARE(a->parent, b->parent)					?:
		       COMPARE(a->turn, b->turn)				?:
		       weight_compare(b->row.total.weight, a->row.total.weight) ?:
		       weight_compare(a->row.self.weight, b->row.self.weight)	?:
										  COMPARE(i, j);
}

/* With children, a slice that the filter lets in also makes rows for the rest of its stack. */
static bool is_wanted(const struct profile *profile, const struct row *row)
{
	const struct profile_options *options = profile->options;

	for (size_t i = 0; options->children && i < options->keys.count; i++)
		if (!selection_takes_name(profile->selection, options->keys.at[i], row->values[i]))
			return false;
	return row->total.share >= options->percent_limit;
}

static void emit_parts(struct builder *builder, const u32 *order, size_t at, u32 parent)
{
	for (; at < builder->entries.count && builder->entries.at[order[at]].parent == parent;
	     at++) {
		struct entry *entry = &builder->entries.at[order[at]];
		struct scope_profile *scope = &builder->profile->scopes.at[entry->place];

		if (!is_wanted(builder->profile, &entry->row))
			continue;
		entry->row.first_branch = scope->branches.count;
		if (entry->tree)
			call_tree_flatten(entry->tree, &builder->graph, scope);
		free(entry->tree);
		entry->row.nr_branches = scope->branches.count - entry->row.first_branch;
		*vec_push(&scope->rows) = entry->row;
		emit_parts(builder, order, entry->first_part, order[at] + 1);
	}
}

static void emit_rows(struct builder *builder)
{
	size_t count = builder->entries.count;
	auto_free u32 *order = xcalloc_array(count, sizeof(u32));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(u32), compare_entries, builder->entries.at);
	for (size_t at = count; at--;) {
		u32 parent = builder->entries.at[order[at]].parent;

		if (parent)
			builder->entries.at[parent - 1].first_part = at;
	}
	emit_parts(builder, order, 0, 0);
}

static void add_scopes(struct profile *profile)
{
	const struct selection *selection = profile->selection;

	vec_for_each(index, &selection->scopes) {
		const struct scope *scope = &selection->rec->scopes.at[*index];
		struct measure idle =
			measure_in(selection->rec, scope,
				   (struct weight){ selection_idle_ns(selection, scope), 0 });

		*vec_push(&profile->scopes) = (struct scope_profile){
			.scope = scope,
			.whole = measure_in(selection->rec, scope,
					    (struct weight){ scope->elapsed_ns, scope->cpu_ns }),
			.idle = idle.share < profile->options->percent_limit ? (struct measure){} :
									       idle,
			.selected = idle,
		};
	}
}

void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options)
{
	struct builder builder = {
		.profile = profile,
		.graph = { .names = &selection->names, .options = options, .row_at = row_at },
	};

	*profile = (struct profile){ .selection = selection, .options = options };
	add_scopes(profile);
	if (key_list_has(&options->keys, KEY_STEP))
		builder.steps = names_steps(&selection->names);
	selection_for_each_slice(
		selection, key_list_has(&options->keys, KEY_TIME) ? add_slice_by_time : add_slice,
		&builder);
	time_entries(&builder);
	if (options->children)
		graph_for_each_match(&builder.graph, add_to_total, &builder);
	measure_entries(&builder);
	if (options->graph)
		graph_for_each_match(&builder.graph, add_to_tree, &builder);
	emit_rows(&builder);
	graph_builder_deinit(&builder.graph);
	interner_deinit(&builder.identities);
	interner_deinit(&builder.contexts);
	vec_deinit(&builder.context_comms);
	map_deinit(&builder.rows_at);
	vec_deinit(&builder.entries);
}

void profile_deinit(struct profile *profile)
{
	vec_for_each(scope, &profile->scopes) {
		vec_deinit(&scope->rows);
		vec_deinit(&scope->branches);
	}
	vec_deinit(&profile->scopes);
}

const struct row *profile_shaky_row(const struct profile *profile,
				    const struct scope_profile *scope)
{
	const struct profile_options *options = profile->options;
	bool exact = filter_is_exact(profile->selection->filter);
	size_t seen = 0;

	for (size_t i = 0; i < (options->hierarchy ? 1 : options->keys.count); i++)
		exact &= key_infos[options->keys.at[i]].exact;
	if (exact || options->children || options->keys.at[0] == KEY_TIME || scope->rows.count < 2)
		return NULL;
	vec_for_each(row, &scope->rows) {
		if (row->depth || !row->nr_samples)
			continue;
		if (row->nr_samples < ENOUGH_SAMPLES)
			return row->self.share >= 1 ? row : NULL;
		if (++seen == LEADING_ROWS)
			break;
	}
	return NULL;
}
