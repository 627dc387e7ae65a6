// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/table.h"

#define FIRST_VALUE 2 /* of a group's, after its place and its source */

void table_init(struct table *table, struct names *names, const struct key_list *keys, u32 metrics)
{
	*table = (struct table){
		.names = names,
		.keys = *keys,
		.by_code = key_list_has_code(keys),
		.by_stack = key_list_has(keys, KEY_STACK),
	};
	table->by_function = key_list_is_by_function(keys) && !table->by_stack;
	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].level == KEY_OF_SAMPLE)
			table->label_level = KEY_OF_SAMPLE;
	cost_array_init(&table->costs, metrics);
	if (table->by_code && !table->by_stack)
		table->code_of_frame = xcalloc_array(names->rec->frames.count, sizeof(u32));
}

void table_seal(struct table *table)
{
	map_deinit(&table->index);
	map_deinit(&table->group_values.by_hash);
	interner_deinit(&table->code_values);
	vec_deinit(&table->codes);
	free(table->code_of_frame);
	table->code_of_frame = NULL;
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

static __attribute__((noinline)) void find_group(struct table *table,
						 const struct sample_labels *labels)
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
	table->latest = *labels;
	table->latest_group = group + 1;
}

static inline bool is_like_latest(const struct table *table, const struct sample_labels *a)
{
	const struct sample_labels *b = &table->latest;

	if (!table->latest_group || a->account != b->account || a->place != b->place ||
	    a->source != b->source)
		return false;
	return table->label_level == KEY_OF_THREAD ||
	       !memcmp(a, b, offsetof(struct sample_labels, source));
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

static inline u32 code_of(struct table *table, u32 stack, u32 stand_in)
{
	u32 *known;

	if (!table->by_code)
		return TABLE_NO_STACK;
	if (table->by_stack)
		return stack ?: TABLE_NO_STACK | stand_in;
	if (!stack)
		return find_code(table, 0, stand_in);
	known = &table->code_of_frame[table->names->rec->stacks.at[stack].frame];
	if (!*known)
		*known = find_code(table, stack, 0);
	return *known;
}

u32 table_row_at(struct table *table, const struct sample_labels *labels, u32 stack, u32 stand_in)
{
	struct table_row row;
	u64 key, number;

	if (!is_like_latest(table, labels))
		find_group(table, labels);
	row = (struct table_row){ table->latest_group - 1, code_of(table, stack, stand_in) };
	key = (u64)row.group << 32 | row.code;
	/* Without code, each group is one row. */
	if (!table->by_code && row.group < table->rows.count)
		return row.group;
	number = map_get(&table->index, key);
	if (number)
		return number - 1;
	*vec_push(&table->rows) = row;
	cost_array_grow(&table->costs);
	if (table->by_code)
		map_set(&table->index, key, table->rows.count);
	return table->rows.count - 1;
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
