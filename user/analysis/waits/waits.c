// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/table.h"
#include "analysis/waits/waits.h"

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct wait_row *a = left, *b = right;
	const struct order *order = context;

	return COMPARE(a->key.place, b->key.place) ?:
		       COMPARE(order_rank(*order, &b->measure, NULL), order_rank(*order, &a->measure, NULL)) ?:
		       costs_compare(&b->measure.cost, &a->measure.cost) ?:
		       memcmp(&a->key, &b->key, sizeof(a->key))		 ?:
		       memcmp(a->values, b->values, sizeof(a->values));
}

void waits_find(struct selection *selection, const struct wait_options *options, wait_row_vec *rows)
{
	struct query query = { options->blocked ? SOURCE_BLOCKED : SOURCE_IDLE,
			       { { KEY_COMM, KEY_WAKER, KEY_CAUSE }, 3 },
			       WAIT_METRICS,
			       .gaps_by_thread = true };
	struct table table;

	if (options->keys.count)
		query.keys = options->keys;
	if (key_list_has(&query.keys, KEY_STEP))
		query.gap_rule = GAP_TO_SLEEPER;
	if (options->stacks)
		key_list_add(&query.keys, KEY_STACK);
	table_init_from(&table, selection, &query);
	for (u32 index = 0; index < table.rows.count; index++) {
		const struct sample_labels *labels = table_labels(&table, index);
		struct costs costs = table_costs(&table, index);
		struct wait_row row = {
			{ labels->place, table_comm(&table, index), labels->waker, labels->cause,
			  table_stack(&table, index) },
			.measure = measure_of_elapsed(&selection->stretches[labels->place],
						      costs.wall_ns),
		};

		row.measure.cost = costs;
		for (size_t column = 0; column < options->keys.count; column++)
			row.values[column] = table_value(&table, index, column);
		if (row.measure.latency >= options->percent_limit)
			*vec_push(rows) = row;
	}
	table_deinit(&table);
	if (rows->count)
		qsort_r(rows->at, rows->count, sizeof(*rows->at), compare_rows,
			(void *)&options->order);
}
