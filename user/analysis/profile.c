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
	struct map rows_at; /* from a context, and a frame or a symbol */
	/* What the keys ask for. */
	bool has_code;
	bool by_line;
	bool by_function;
	bool by_sample; /* a context can change within an account */
	/* The latest slice's. */
	const struct account *account;
	u32 context;
	u32 comm;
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

static void find_context(struct builder *builder, const struct slice *slice)
{
	const struct key_list *keys = &builder->profile->options->keys;
	struct selection *selection = builder->profile->selection;
	identity_t identity = { selection->place[slice->account->label.scope] - 1 };
	bool added;

	for (size_t i = 0; i < keys->count; i++)
		if (!key_infos[keys->at[i]].of_code)
			identity[i + 1] = key_value(&selection->names, keys->at[i], slice);
	builder->account = slice->account;
	builder->comm = key_value(&selection->names, KEY_COMM, slice);
	builder->context =
		interner_add(&builder->contexts, identity, (keys->count + 1) * sizeof(u32), &added);
	if (added)
		*vec_push(&builder->context_comms) = builder->comm;
}

static u32 make_row(struct builder *builder, u32 context, u32 stack, u32 no_stack)
{
	const struct profile_options *options = builder->profile->options;
	const struct key_list *keys = &options->keys;
	struct names *names = &builder->profile->selection->names;
	identity_t identity;
	u32 number = 0;

	memcpy(identity, interner_get(&builder->contexts, context),
	       (keys->count + 1) * sizeof(u32));
	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].of_code)
			identity[i + 1] =
				stack ? key_frame_value(names, keys->at[i], stack) : no_stack;
	for (size_t used = options->hierarchy ? 1 : keys->count; used <= keys->count; used++) {
		struct entry *entry = entry_for(builder, identity, used, number);

		if (!entry->row.self.weight.cpu_ns)
			entry->row.comm = builder->context_comms.at[context];
		number = entry - builder->entries.at + 1;
	}
	return number;
}

/* In a hierarchy, it is the innermost row. */
static u32 row_at(struct graph_builder *graph, u32 context, u32 stack, u32 no_stack)
{
	struct builder *builder = container_of(graph, struct builder, graph);
	const struct recording *rec = builder->profile->selection->rec;
	u32 code = 0, number;
	u64 key;

	if (builder->has_code) {
		code = stack ? rec->stacks.at[stack].frame : ~no_stack;
		code = stack && !builder->by_line ? rec->frames.at[code].symbol : code;
	}
	key = (u64)context << 32 | code;
	number = map_get(&builder->rows_at, key);
	if (!number) {
		number = make_row(builder, context, stack, no_stack);
		map_set(&builder->rows_at, key, number);
	}
	return number - 1;
}

static void add_to_entry(struct builder *builder, struct entry *entry, const struct slice *slice)
{
	weight_add(&entry->row.self.weight, slice->weight);
	entry->row.nr_samples += slice_nr_samples(slice);
	if (builder->steps)
		run_list_add(&builder->runs, entry - builder->entries.at, builder->steps,
			     names_step(&builder->profile->selection->names, slice->account));
	if (slice->account->label.opened >= entry->named) {
		entry->named = slice->account->label.opened;
		entry->row.comm = builder->comm;
	}
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	struct profile *profile = builder->profile;
	const struct recording *rec = profile->selection->rec;
	u32 own = builder->by_function ? stack_without_inlined(rec, slice->stack) : slice->stack;
	u32 row;

	if (slice->account != builder->account || builder->by_sample)
		find_context(builder, slice);
	row = row_at(&builder->graph, builder->context, own, own ? 0 : names_no_stack(slice));
	for (u32 number = row + 1; number; number = builder->entries.at[number - 1].parent)
		add_to_entry(builder, &builder->entries.at[number - 1], slice);
	if (profile->of_symbol)
		weight_add(&profile->of_symbol[rec->frames.at[rec->stacks.at[slice->stack].frame]
						       .symbol],
			   slice->weight);
	if (profile->options->children || profile->options->graph)
		call_paths_add(&builder->graph.paths, builder->context, slice);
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

static void measure_entries(struct builder *builder)
{
	const struct recording *rec = builder->profile->selection->rec;

	vec_for_each(entry, &builder->entries) {
		struct scope_profile *scope = &builder->profile->scopes.at[entry->place];
		struct row *row = &entry->row;

		row->self = measure_in(rec, scope->scope, row->self.weight);
		row->total = builder->profile->options->children ?
				     measure_in(rec, scope->scope,
						graph_row_total(&builder->graph,
								entry - builder->entries.at)) :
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
	const struct profile_options *options = builder->profile->options;

	for (; at < builder->entries.count && builder->entries.at[order[at]].parent == parent;
	     at++) {
		struct entry *entry = &builder->entries.at[order[at]];
		struct scope_profile *scope = &builder->profile->scopes.at[entry->place];

		if (!is_wanted(builder->profile, &entry->row))
			continue;
		entry->row.first_branch = scope->branches.count;
		if (options->graph && entry->row.total.share >= options->graph_limit)
			graph_grow_branches(&builder->graph, order[at], scope);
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

static bool keys_are_exact(const struct key_list *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!key_infos[keys->at[i]].exact)
			return false;
	return true;
}

bool profile_needs_code(const struct profile_options *options)
{
	return options->children || options->graph || key_list_has_code(&options->keys);
}

static void add_up(struct builder *builder)
{
	const struct profile_options *options = builder->profile->options;
	struct selection *selection = builder->profile->selection;
	const struct key_list *keys = &options->keys;

	for (size_t i = 0; i < keys->count; i++)
		builder->by_sample |=
			!key_infos[keys->at[i]].exact && !key_infos[keys->at[i]].of_code;
	if (!profile_needs_code(options) && keys_are_exact(keys, keys->count))
		selection_for_each_account(selection, add_slice, builder);
	else
		selection_for_each_slice(
			selection, key_list_has(keys, KEY_TIME) ? add_slice_by_time : add_slice,
			builder);
}

void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options)
{
	bool by_line = key_list_has(&options->keys, KEY_SRCLINE);
	struct builder builder = {
		.profile = profile,
		.graph = { .options = options, .row_at = row_at },
		.has_code = key_list_has_code(&options->keys),
		.by_line = by_line,
		.by_function = key_list_is_by_function(&options->keys),
	};

	*profile = (struct profile){ .selection = selection, .options = options };
	call_paths_init(&builder.graph.paths, &selection->names, by_line);
	add_scopes(profile);
	if (key_list_has(&options->keys, KEY_STEP))
		builder.steps = names_steps(&selection->names);
	if (options->graph || builder.by_line || builder.by_function)
		profile->of_symbol =
			xcalloc_array(selection->rec->symbols.count, sizeof(*profile->of_symbol));
	add_up(&builder);
	time_entries(&builder);
	graph_match_rows(&builder.graph);
	measure_entries(&builder);
	emit_rows(&builder);
	graph_deinit(&builder.graph);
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
	free(profile->of_symbol);
}

const struct row *profile_shaky_row(const struct profile *profile,
				    const struct scope_profile *scope)
{
	const struct profile_options *options = profile->options;
	bool exact = filter_is_exact(profile->selection->filter) &&
		     keys_are_exact(&options->keys, options->hierarchy ? 1 : options->keys.count);
	size_t seen = 0;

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
