// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/table.h"
#include "analysis/waits/wait_lengths.h"
#include "analysis/waits/waits.h"

struct builder {
	struct selection *selection;
	const struct wait_options *options;
	struct table table;
	wait_length_vec lengths;
	struct holder_stacks holder_stacks;
	wait_row_vec *rows;
};

static void add_keys(struct key_list *keys, struct key_list more)
{
	for (size_t i = 0; i < more.count; i++)
		key_list_add(keys, more.at[i]);
}

void wait_options_choose_keys(struct wait_options *options, const struct recording *rec,
			      bool for_people)
{
	struct key_list *keys = &options->keys;

	if (options->source != SOURCE_RUNNABLE)
		key_list_add(keys, KEY_CAUSE);
	if (options->longest)
		key_list_add(keys, KEY_TID);
	if (!options->longest || !for_people)
		key_list_add(keys, KEY_COMM);
	if (options->longest && !for_people)
		key_list_add(keys, KEY_PID);
	if (options->source == SOURCE_RUNNABLE)
		key_list_add(keys, KEY_BEHIND);
	else if (!recording_has_wait_objects(rec))
		key_list_add(keys, KEY_WAKER);
	else if (for_people)
		add_keys(keys, (struct key_list){ { KEY_SYSCALL, KEY_OBJECT, KEY_BLAMED }, 3 });
	else
		add_keys(keys, (struct key_list){
				       { KEY_WAKER, KEY_SYSCALL, KEY_OBJECT, KEY_HOLDER }, 4 });
}

static bool wants_holder_stacks(const struct wait_options *options)
{
	return options->stacks && (key_list_has(&options->keys, KEY_HOLDER) ||
				   key_list_has(&options->keys, KEY_BLAMED));
}

static void add_part(const struct weighted_sample *part, void *context)
{
	struct builder *builder = context;
	u32 row;

	if (builder->options->only_locks &&
	    !object_is_lock(builder->selection->rec, part->labels.object))
		return;
	row = table_row_at(&builder->table, &part->labels, part->stack, part->stand_in);
	cost_array_add_sample(&builder->table.costs, row, part);
	wait_lengths_add(&builder->lengths, row, part);
	if (part->labels.holder && wants_holder_stacks(builder->options) &&
	    !builder->options->longest)
		holder_stacks_add(&builder->holder_stacks, row, part);
}

static struct wait_row *add_row(struct builder *builder, u32 index, u64 ns)
{
	const struct sample_labels *labels = table_labels(&builder->table, index);
	struct wait_row *row = vec_push(builder->rows);

	*row = (struct wait_row){
		{ labels->place, table_comm(&builder->table, index), labels->waker, labels->cause,
		  table_stack(&builder->table, index) },
		measure_of_elapsed(&builder->selection->stretches[labels->place], ns),
		.kind = builder->selection->rec->wait_objects.at[labels->object].kind,
	};
	for (size_t column = 0; column < builder->options->keys.count; column++)
		row->values[column] = table_value(&builder->table, index, column);
	return row;
}

/* @sorted are all the waits of the row. */
static void measure_waits(struct wait_row *row, const struct wait_length *sorted, size_t count)
{
	u64 *costs = row->measure.cost.of;

	for (const struct wait_length *length = sorted; length < sorted + count; length++) {
		u32 flags = length->wait && !length->is_delay ? length->wait->flags : 0;

		costs[METRIC_WAITS] += length->count;
		costs[METRIC_LONGEST] = MAX(costs[METRIC_LONGEST], length->ns);
		row->nr_began_before += !!(flags & WAIT_BEGAN_BEFORE);
		row->nr_unfinished += !!(flags & WAIT_UNFINISHED);
	}
	row->p50_ns = wait_lengths_percentile(sorted, costs[METRIC_WAITS], 50);
	row->p99_ns = wait_lengths_percentile(sorted, costs[METRIC_WAITS], 99);
}

static void add_sums(struct builder *builder)
{
	const wait_length_vec *lengths = &builder->lengths;

	for (u32 index = 0; index < builder->table.rows.count; index++) {
		struct costs costs = table_costs(&builder->table, index);

		add_row(builder, index, costs.wall_ns)->measure.cost.of[METRIC_LONGEST] =
			costs.of[METRIC_LONGEST];
	}
	wait_lengths_by_row(&builder->lengths);
	for (size_t first = 0, end = 0; first < lengths->count; first = end) {
		while (end < lengths->count && lengths->at[end].row == lengths->at[first].row)
			end++;
		measure_waits(&builder->rows->at[lengths->at[first].row], &lengths->at[first],
			      end - first);
	}
}

static void add_holders_of_single(struct builder *builder, const struct wait_length *length)
{
	u64 end = MIN(sleep_end(builder->selection->rec, length->wait), length->start + length->ns);

	if (wants_holder_stacks(builder->options) && !length->is_delay && end > length->start)
		holder_stacks_add(
			&builder->holder_stacks, builder->rows->count - 1,
			&(struct weighted_sample){ .wait = length->wait,
						   .time = end,
						   .weight.wall_ns = end - length->start });
}

static void add_singles(struct builder *builder)
{
	size_t of_scope = 0;

	wait_lengths_by_wait(&builder->lengths);
	vec_for_each(length, &builder->lengths) {
		struct wait_row *row;

		if (of_scope && length[-1].place != length->place)
			of_scope = 0;
		if (of_scope++ >= builder->options->longest)
			continue;
		row = add_row(builder, length->row, length->ns);
		row->start = length->start;
		measure_waits(row, length, 1);
		add_holders_of_single(builder, length);
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct wait_row *a = left, *b = right;
	const struct order *order = context;

	return COMPARE(a->key.place, b->key.place) ?:
		       COMPARE(order_rank(*order, &b->measure, NULL), order_rank(*order, &a->measure, NULL)) ?:
		       costs_compare(&b->measure.cost, &a->measure.cost) ?:
		       COMPARE(a->start, b->start)			 ?:
		       memcmp(&a->key, &b->key, sizeof(a->key))		 ?:
		       memcmp(a->values, b->values, sizeof(a->values));
}

static void rank_rows(wait_row_vec *rows, const struct wait_options *options)
{
	size_t kept = 0;

	vec_for_each(row, rows) {
		if (row->measure.latency >= options->percent_limit)
			rows->at[kept++] = *row;
		else
			vec_deinit(&row->holder_stacks);
	}
	rows->count = kept;
	if (kept)
		qsort_r(rows->at, kept, sizeof(*rows->at), compare_rows, (void *)&options->order);
}

void waits_find(struct selection *selection, const struct wait_options *options, wait_row_vec *rows)
{
	struct query query = { options->source, options->keys, WAIT_METRICS, .gaps_by_thread = true,
			       .single_delays = true };
	struct builder builder = { selection, options, .holder_stacks.selection = selection,
				   .rows = rows };

	if (key_list_has(&query.keys, KEY_STEP))
		query.gap_rule = GAP_TO_SLEEPER;
	if (options->stacks)
		key_list_add(&query.keys, KEY_STACK);
	table_init(&builder.table, &selection->names, &query.keys, query.metrics);
	query_for_each(selection, &query, add_part, NULL, &builder);
	(options->longest ? add_singles : add_sums)(&builder);
	holder_stacks_sort(&builder.holder_stacks);
	vec_for_each(stack, &builder.holder_stacks.all)
		*vec_push(&rows->at[stack->row].holder_stacks) = *stack;
	rank_rows(rows, options);
	holder_stacks_deinit(&builder.holder_stacks);
	vec_deinit(&builder.lengths);
	table_deinit(&builder.table);
}

void wait_rows_deinit(wait_row_vec *rows)
{
	vec_for_each(row, rows)
		vec_deinit(&row->holder_stacks);
	vec_deinit(rows);
}

u64 wait_rows_total(const struct wait_row *rows, size_t count)
{
	u64 ns = 0;

	for (size_t i = 0; i < count; i++)
		ns += rows[i].measure.cost.wall_ns;
	return ns;
}
