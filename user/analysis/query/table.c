// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/table.h"

#define FIRST_VALUE 2 /* of a group's, after its place and its source */

#define NR_GROUP_MEMOS 16

/* Most samples are in code that an earlier one of their group was in. */
struct code_memo {
	u32 code;
	u32 group; /* + 1: the latest that had it */
	u32 row;   /* in that group */
};

/* Waits come in the order of time, so a few threads take turns. */
struct group_memo {
	struct sample_labels labels;
	u32 group; /* + 1 */
};

static bool is_of_symbol(enum key key)
{
	return key == KEY_DSO || key == KEY_SYM || key == KEY_SYMBOL;
}

void table_init(struct table *table, struct names *names, const struct key_list *keys, u32 metrics)
{
	*table = (struct table){
		.names = names,
		.keys = *keys,
		.by_code = key_list_has_code(keys),
		.by_stack = key_list_has(keys, KEY_STACK),
		.by_symbol = true,
		.group_memos = xcalloc_array(NR_GROUP_MEMOS, sizeof(struct group_memo)),
	};
	table->by_function = key_list_is_by_function(keys) && !table->by_stack;
	for (size_t i = 0; i < keys->count; i++) {
		if (key_infos[keys->at[i]].level == KEY_OF_SAMPLE)
			table->label_level = KEY_OF_SAMPLE;
		if (key_infos[keys->at[i]].level == KEY_OF_CODE)
			table->by_symbol &= is_of_symbol(keys->at[i]);
	}
	cost_array_init(&table->costs, metrics);
	if (table->by_stack)
		table->first_row_of_stack = xcalloc_array(names->rec->stacks.count, sizeof(u32));
	else if (table->by_code)
		table->code_memos = xcalloc_array(table->by_symbol ? names->rec->symbols.count :
								     names->rec->frames.count,
						  sizeof(struct code_memo));
}

void table_seal(struct table *table)
{
	map_deinit(&table->index);
	map_deinit(&table->group_values.by_hash);
	interner_deinit(&table->code_values);
	vec_deinit(&table->codes);
	free(table->group_memos);
	table->group_memos = NULL;
	free(table->code_memos);
	table->code_memos = NULL;
	free(table->first_row_of_stack);
	table->first_row_of_stack = NULL;
}

void table_deinit(struct table *table)
{
	table_seal(table);
	interner_deinit(&table->group_values);
	vec_deinit(&table->groups);
	vec_deinit(&table->rows);
	cost_array_deinit(&table->costs);
}

static u32 value_of_labels(struct names *names, enum key key, const struct sample_labels *labels)
{
	struct weighted_sample sample = {
		.labels = *labels,
		.stand_in = labels->source == SOURCE_ON_CPU ? NAME_UNPLACED : NAME_IDLE,
	};

	return key_value(names, key, &sample);
}

static u32 find_group(struct table *table, const struct sample_labels *labels)
{
	u32 values[FIRST_VALUE + MAX_KEYS] = { labels->place, labels->source }, group;
	bool added;

	for (size_t i = 0; i < table->keys.count; i++)
		if (key_infos[table->keys.at[i]].level != KEY_OF_CODE)
			values[FIRST_VALUE + i] =
				value_of_labels(table->names, table->keys.at[i], labels);
	group = interner_add(&table->group_values, values,
			     (FIRST_VALUE + table->keys.count) * sizeof(u32), &added);
	if (added)
		vec_push(&table->groups)->labels = *labels;
	else if (labels_opened(labels) > labels_opened(&table->groups.at[group].labels))
		table->groups.at[group].labels = *labels;
	return group;
}

static inline bool are_alike(const struct table *table, const struct sample_labels *a,
			     const struct sample_labels *b)
{
	if (a->account != b->account || a->place != b->place || a->source != b->source)
		return false;
	return table->label_level == KEY_OF_THREAD ||
	       !memcmp(a, b, offsetof(struct sample_labels, source));
}

static __attribute__((noinline)) void turn_to_group(struct table *table,
						    const struct sample_labels *labels)
{
	u64 hash = map_mix((size_t)labels->account + labels->cause);
	struct group_memo *memo = &table->group_memos[hash % NR_GROUP_MEMOS];

	if (!memo->group || !are_alike(table, labels, &memo->labels))
		*memo = (struct group_memo){ *labels, find_group(table, labels) + 1 };
	table->latest = *labels;
	table->latest_group = memo->group;
}

/* The first code that had the same values. */
static __attribute__((noinline)) u32 find_code(struct table *table, u32 stack, u32 stand_in)
{
	u32 values[MAX_KEYS], count = 0, index;
	bool added;

	for (size_t i = 0; i < table->keys.count; i++)
		if (key_infos[table->keys.at[i]].level == KEY_OF_CODE)
			values[count++] =
				stack ? key_frame_value(table->names, table->keys.at[i], stack) :
					~stand_in;
	/* A frame that nobody can name reads the same as a sample with no stack. */
	for (u32 i = 0; !stack && stand_in == NAME_UNKNOWN && i < count; i++)
		values[i] = NAME_UNKNOWN;
	index = interner_add(&table->code_values, values, count * sizeof(u32), &added);
	if (added)
		*vec_push(&table->codes) = stack ?: TABLE_NO_STACK | stand_in;
	return table->codes.at[index];
}

static u32 append_row(struct table *table, u32 code)
{
	*vec_push(&table->rows) = (struct table_row){ table->latest_group - 1, code };
	cost_array_grow(&table->costs);
	return table->rows.count - 1;
}

/* This and the next two are for the latest group. */
static u32 row_of_code(struct table *table, u32 code)
{
	u64 key = (u64)table->latest_group << 32 | code, number = map_get(&table->index, key);

	if (number)
		return number - 1;
	map_set(&table->index, key, table->rows.count + 1);
	return append_row(table, code);
}

static u32 row_of_stack(struct table *table, u32 stack)
{
	u32 *first = &table->first_row_of_stack[stack];

	if (!*first)
		*first = append_row(table, stack) + 1;
	else if (table->rows.at[*first - 1].group != table->latest_group - 1)
		return row_of_code(table, stack);
	return *first - 1;
}

static inline u32 row_of_frame(struct table *table, u32 stack)
{
	const struct recording *rec = table->names->rec;
	u32 frame = rec->stacks.at[stack].frame;
	struct code_memo *memo =
		&table->code_memos[table->by_symbol ? rec->frames.at[frame].symbol : frame];

	if (!memo->code)
		memo->code = find_code(table, stack, 0);
	if (memo->group != table->latest_group) {
		memo->group = table->latest_group;
		memo->row = row_of_code(table, memo->code);
	}
	return memo->row;
}

u32 table_row_at(struct table *table, const struct sample_labels *labels, u32 stack, u32 stand_in)
{
	if (!table->latest_group || !are_alike(table, labels, &table->latest))
		turn_to_group(table, labels);
	/* Without code, each group is one row. */
	if (!table->by_code)
		return table->latest_group <= table->rows.count ? table->latest_group - 1 :
								  append_row(table, TABLE_NO_STACK);
	if (!stack)
		return row_of_code(table, table->by_stack ? TABLE_NO_STACK | stand_in :
							    find_code(table, 0, stand_in));
	return table->by_stack ? row_of_stack(table, stack) : row_of_frame(table, stack);
}

static inline u32 own_row(struct table *table, const struct sample_labels *labels, u32 stack,
			  u32 stand_in)
{
	if (table->by_function)
		stack = stack_without_inlined(table->names->rec, stack);
	return table_row_at(table, labels, stack, stand_in);
}

static void add_sample(const struct weighted_sample *sample, void *context)
{
	struct table *table = context;

	cost_array_add_sample(&table->costs,
			      own_row(table, &sample->labels, sample->stack, sample->stand_in),
			      sample);
}

static void fit_rows(const struct scan *scan, void *context)
{
	struct table *table = context;

	for (u32 row = 0; row < table->rows.count; row++) {
		struct costs costs = table_costs(table, row);
		struct weight weight = { costs.wall_ns, costs.cpu_ns };

		scan_fit(scan, table_labels(table, row), &weight);
		costs.of[METRIC_ALONE] =
			scale(costs.of[METRIC_ALONE], weight.wall_ns, costs.wall_ns);
		costs.wall_ns = weight.wall_ns;
		costs.cpu_ns = weight.cpu_ns;
		memset(cost_array_at(&table->costs, row), 0, table->costs.width * sizeof(u64));
		cost_array_add(&table->costs, row, &costs);
	}
}

void table_init_from(struct table *table, struct selection *selection, const struct query *query)
{
	table_init(table, &selection->names, &query->keys, query->metrics);
	query_for_each(selection, query, add_sample, fit_rows, table);
	table_seal(table);
}

u32 table_add_row(struct table *table, const struct table *from, u32 row)
{
	u32 to = own_row(table, table_labels(from, row), table_stack(from, row),
			 table_stand_in(from, row));
	struct costs costs = table_costs(from, row);

	cost_array_add(&table->costs, to, &costs);
	return to;
}

u32 table_value_at(const struct table *table, u32 row, size_t column, u32 stack)
{
	enum key key = table->keys.at[column];
	u32 value;

	if (key_infos[key].level == KEY_OF_CODE && stack)
		return key_frame_value(table->names, key, stack);
	if (key_infos[key].level == KEY_OF_CODE)
		return key_infos[key].numeric ? 0 : table_stand_in(table, row);
	memcpy(&value,
	       interner_get(&table->group_values, table->rows.at[row].group) +
		       (FIRST_VALUE + column) * sizeof(u32),
	       sizeof(value));
	return value;
}

u32 table_comm(const struct table *table, u32 row)
{
	return value_of_labels(table->names, KEY_COMM, table_labels(table, row));
}
