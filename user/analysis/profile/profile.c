// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/call_graph.h"
#include "util/arena.h"

#define LEADING_ROWS 3
#define ENOUGH_SAMPLES 25 /* for an error of a fifth */

/* What is known of a table's row, beside its costs. */
struct entry {
	u32 parent;	/* its row in the level above */
	u32 first_part; /* once sorted: where the rows that it is the parent of begin, + 1 */
	const struct account *named; /* the latest of those that it has time from */
	struct runs runs;
};

/* A hierarchy has a level for each key, with those before it. Otherwise there is one. */
struct level {
	struct table table;
	VEC(struct entry) entries;
	struct run_list runs;
	VEC(struct ranked {
		u32 row;
		u32 parent;
		u32 turn; /* where time is the first key that tells it from its siblings: that time */
		u64 rank;
		struct weight total;
		struct weight self;
	})
	order;
};

struct builder {
	struct profile *profile;
	struct level *levels;
	size_t nr_levels;
	bool has_stacks;
	const struct steps *steps; /* if they are a key */
	struct run_facts facts;
	struct graph_builder graph;
};

/* The profile's keys, and what else the report needs to tell apart. */
static struct query query_for(const struct profile *profile)
{
	const struct profile_options *options = profile->options;
	const struct key_list *keys = &options->keys;
	const struct recording *rec = profile->selection->rec;
	struct query query = {
		.sources = SOURCE_ON_CPU | SOURCE_IDLE,
		.keys = *keys,
		.metrics = metrics_recorded(metrics_of_reports(), rec) | METRIC_BIT(METRIC_WALL) |
			   metrics_of_event(rec),
		.grid.width = options->quantum_ns,
		.balanced = true,
	};

	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].with_comm)
			key_list_add(&query.keys, KEY_COMM);
	if (key_list_has(keys, KEY_STEP))
		key_list_add(&query.keys, KEY_RUN);
	if (options->children || options->graph)
		key_list_add(&query.keys, KEY_STACK);
	else if (profile->of_symbol)
		key_list_add(&query.keys, KEY_SYMBOL);
	query_charge_idle_to_steps(&query, profile->selection);
	return query;
}

static void add_to_levels(struct builder *builder, const struct table *from, u32 row)
{
	const struct account *account = table_labels(from, row)->account;
	u32 parent = 0;

	for (struct level *level = builder->levels; level < builder->levels + builder->nr_levels;
	     level++) {
		u32 index = table_add_row(&level->table, from, row);
		struct entry *entry = vec_slot(&level->entries, index);

		entry->parent = parent;
		if (account &&
		    (!entry->named || account->label.opened >= entry->named->label.opened))
			entry->named = account;
		if (account && builder->steps)
			run_list_add(&level->runs, index, builder->steps,
				     names_step(from->names, account));
		parent = index;
	}
}

static void add_row(struct builder *builder, const struct table *from, u32 row, enum metric metric)
{
	struct profile *profile = builder->profile;
	const struct recording *rec = profile->selection->rec;
	const struct sample_labels *labels = table_labels(from, row);
	struct scope_profile *scope = &profile->scopes.at[labels->place];
	struct costs costs = table_costs(from, row);

	costs_add(&scope->selected.cost, &costs);
	if (labels->source == SOURCE_IDLE) {
		costs_add(&scope->idle.cost, &costs);
		return;
	}
	add_to_levels(builder, from, row);
	if (profile->of_symbol)
		profile->of_symbol[rec->frames.at[rec->stacks.at[table_stack(from, row)].frame]
					   .symbol] += costs.of[metric];
	if (builder->has_stacks)
		graph_add_row(&builder->graph, from, row);
}

static void add_up(struct builder *builder)
{
	struct profile *profile = builder->profile;
	struct selection *selection = profile->selection;
	enum metric metric = metric_default(selection->rec);
	struct query query = query_for(profile);
	struct key_list keys = profile->options->keys;
	struct table table;

	profile->charges_idle = query.metrics & METRIC_BIT(METRIC_IDLE);
	for (size_t i = 0; i < builder->nr_levels; i++) {
		keys.count = profile->options->hierarchy ? i + 1 : keys.count;
		table_init(&builder->levels[i].table, &selection->names, &keys, query.metrics);
	}
	table_init_from(&table, selection, &query);
	for (u32 row = 0; row < table.rows.count; row++)
		add_row(builder, &table, row, metric);
	table_deinit(&table);
	if (builder->has_stacks)
		graph_match_rows(&builder->graph);
}

static void time_runs(const struct builder *builder, struct level *level)
{
	const struct run_list *list = &level->runs;

	run_list_sort(&level->runs);
	for (const struct run *run = list->all.at; run && run < list->all.at + list->all.count;) {
		u32 place = table_labels(&level->table, run->row)->place;

		run = run_list_sum(list, run, builder->profile->scopes.at[place].scope,
				   &builder->facts, &level->entries.at[run->row].runs);
	}
	run_list_deinit(&level->runs);
}

/* With children, the row points to *@room. */
static struct row row_at(const struct builder *builder, u32 depth, u32 index, struct measure *room)
{
	const struct selection *selection = builder->profile->selection;
	const struct level *level = &builder->levels[depth];
	const struct table *table = &level->table;
	const struct entry *entry = &level->entries.at[index];
	u32 place = table_labels(table, index)->place;
	struct row row = {
		.depth = depth,
		.comm = entry->named ? names_string(table->names, entry->named->label.comm) :
				       table_comm(table, index),
		.self = measure_at(selection, place, table_costs(table, index)),
		.runs = entry->runs,
	};

	for (size_t column = 0; column < table->keys.count; column++)
		row.values[column] = table_value(table, index, column);
	if (builder->profile->options->children) {
		struct costs total = graph_row_total(&builder->graph, index);

		total.nr_samples = row.self.cost.nr_samples;
		total.idle_ns = row.self.cost.idle_ns;
		*room = measure_at(selection, place, total);
		row.with_children = room;
	}
	return row;
}

static struct weight weight_of(const struct measure *measure)
{
	return (struct weight){ costs_elapsed(&measure->cost),
				measure->cost.cpu_ns ?: measure->cost.events };
}

static int compare_weights(struct weight a, struct weight b)
{
	return COMPARE(a.wall_ns, b.wall_ns) ?: COMPARE(a.cpu_ns, b.cpu_ns);
}

/* Siblings together, and by default the longest first. */
static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return COMPARE(a->parent, b->parent)		   ?:
		       COMPARE(a->turn, b->turn)	   ?:
		       COMPARE(b->rank, a->rank)	   ?:
		       compare_weights(b->total, a->total) ?:
		       compare_weights(a->self, b->self)   ?:
							     COMPARE(a->row, b->row);
}

/* With children, a sample that the filter lets in also makes rows for the rest of its stack. */
static bool is_wanted(const struct profile *profile, const struct row *row)
{
	const struct profile_options *options = profile->options;

	for (size_t i = 0; options->children && i < options->keys.count; i++)
		if (!matcher_takes_name(&profile->selection->matcher, options->keys.at[i],
					row->values[i]))
			return false;
	return row_total(row)->share >= options->percent_limit;
}

static void rank_rows(struct builder *builder, u32 depth)
{
	const struct profile_options *options = builder->profile->options;
	struct level *level = &builder->levels[depth];
	struct order order = options->order;

	/* Branches and accesses are ranked as time is, by their share of the latency. */
	if (!order.kind && builder->profile->selection->rec->hardware)
		order = (struct order){ ORDER_BY_METRIC, METRIC_WALL };
	table_seal(&level->table);
	if (level->table.rows.count)
		vec_reach(&level->entries, level->table.rows.count - 1);
	time_runs(builder, level);
	for (u32 index = 0; index < level->table.rows.count; index++) {
		struct measure total;
		struct row row = row_at(builder, depth, index, &total);
		bool in_turn = options->keys.at[depth] == KEY_TIME && !options->order.kind;

		if (is_wanted(builder->profile, &row))
			*vec_push(&level->order) = (struct ranked){
				index,
				level->entries.at[index].parent,
				in_turn ? row.values[depth] : 0,
				order_rank(order, row_total(&row), &row.runs),
				weight_of(row_total(&row)),
				weight_of(&row.self),
			};
	}
	vec_sort(&level->order, compare_ranked);
	for (size_t at = level->order.count; depth && at--;)
		level[-1].entries.at[level->order.at[at].parent].first_part = at + 1;
}

static void emit_rows(struct builder *builder, u32 depth, size_t first)
{
	const struct profile_options *options = builder->profile->options;
	const struct level *level = &builder->levels[depth];

	for (size_t at = first;
	     at < level->order.count && level->order.at[at].parent == level->order.at[first].parent;
	     at++) {
		u32 index = level->order.at[at].row,
		    place = table_labels(&level->table, index)->place;
		struct scope_profile *scope = &builder->profile->scopes.at[place];
		struct measure *total =
			options->children ? arena_alloc(&builder->profile->totals, sizeof(*total)) :
					    NULL;
		struct row row = row_at(builder, depth, index, total);

		row.first_branch = scope->branches.count;
		if (options->graph && depth + 1 == builder->nr_levels &&
		    row_total(&row)->share >= options->graph_limit)
			graph_grow_branches(&builder->graph, index, scope);
		row.nr_branches = scope->branches.count - row.first_branch;
		*vec_push(&scope->rows) = row;
		if (level->entries.at[index].first_part)
			emit_rows(builder, depth + 1, level->entries.at[index].first_part - 1);
	}
}

static void measure_scopes(struct profile *profile)
{
	vec_for_each(scope, &profile->scopes) {
		u32 place = scope - profile->scopes.at;

		scope->selected = measure_at(profile->selection, place, scope->selected.cost);
		scope->idle = measure_at(profile->selection, place, scope->idle.cost);
		if (scope->idle.share < profile->options->percent_limit)
			scope->idle = (struct measure){};
	}
}

bool profile_needs_code(const struct profile_options *options)
{
	return options->children || options->graph || key_list_has_code(&options->keys);
}

void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options)
{
	const struct key_list *keys = &options->keys;
	size_t nr_levels = options->hierarchy ? keys->count : 1;
	auto_free struct level *levels = xcalloc_array(nr_levels, sizeof(*levels));
	struct builder builder = { profile, levels, nr_levels,
				   .has_stacks = options->children || options->graph };

	*profile = (struct profile){ .selection = selection, .options = options };
	counter_ratios_init(&profile->ratios, selection->rec);
	for (u32 place = 0; place < selection->scopes.count; place++)
		*vec_push(&profile->scopes) =
			(struct scope_profile){ .scope = selection_scope(selection, place),
						.stretch = &selection->stretches[place] };
	if (key_list_has(keys, KEY_STEP)) {
		builder.steps = names_steps(&selection->names);
		run_facts_init(&builder.facts, builder.steps, options->slack_ns);
	}
	if (options->graph || key_list_has(keys, KEY_SYM) || key_list_has(keys, KEY_SRCLINE))
		profile->of_symbol = xcalloc_array(selection->rec->symbols.count, sizeof(u64));
	graph_init(&builder.graph, selection, options, &levels[nr_levels - 1].table);
	add_up(&builder);
	measure_scopes(profile);
	for (u32 depth = 0; depth < nr_levels; depth++)
		rank_rows(&builder, depth);
	emit_rows(&builder, 0, 0);
	graph_deinit(&builder.graph);
	run_facts_deinit(&builder.facts);
	for (struct level *level = levels; level < levels + nr_levels; level++) {
		table_deinit(&level->table);
		vec_deinit(&level->entries);
		vec_deinit(&level->order);
	}
}

void profile_deinit(struct profile *profile)
{
	vec_for_each(scope, &profile->scopes) {
		vec_deinit(&scope->rows);
		vec_deinit(&scope->branches);
	}
	vec_deinit(&profile->scopes);
	counter_ratios_deinit(&profile->ratios);
	free(profile->of_symbol);
	arena_destroy(profile->totals);
}

const struct row *profile_shaky_row(const struct profile *profile,
				    const struct scope_profile *scope)
{
	const struct profile_options *options = profile->options;
	bool exact = filter_is_exact(profile->selection->filter) &&
		     key_list_level(&options->keys, options->hierarchy ? 1 : options->keys.count) ==
			     KEY_OF_THREAD;
	size_t seen = 0;

	if (exact || options->children || options->order.kind || options->keys.at[0] == KEY_TIME ||
	    scope->rows.count < 2)
		return NULL;
	vec_for_each(row, &scope->rows) {
		if (row->depth || !row->self.cost.nr_samples)
			continue;
		if (row->self.cost.nr_samples < ENOUGH_SAMPLES)
			return row->self.share >= 1 ? row : NULL;
		if (++seen == LEADING_ROWS)
			break;
	}
	return NULL;
}
