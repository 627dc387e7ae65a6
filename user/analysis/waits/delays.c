// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/table.h"
#include "analysis/waits/delays.h"
#include "analysis/waits/waits.h"

/* Inside its bucket, a delay is placed by its rank. */
static u64 percentile(const struct delay_row *row, u64 percent)
{
	u64 rank = MAX(scale(row->measure.cost.of[METRIC_WAITS], percent, 100), 1), low = 0;
	u64 longest = row->measure.cost.of[METRIC_LONGEST];

	for (int k = 0; k < WPLAT_NR_DELAYS; k++) {
		u64 high = k == WPLAT_NR_DELAYS - 1 ? longest : 1ULL << (k + WPLAT_DELAY_SHIFT);

		high = MAX(MIN(high, longest), low);
		if (rank <= row->buckets[k])
			return low + scale(high - low, rank, row->buckets[k]);
		rank -= row->buckets[k];
		low = high;
	}
	return longest;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct delay_row *a = left, *b = right;
	const struct order *order = context;

	return COMPARE(a->place, b->place) ?:
		       COMPARE(order_rank(*order, &b->measure, NULL), order_rank(*order, &a->measure, NULL)) ?:
		       costs_compare(&b->measure.cost, &a->measure.cost) ?:
									   COMPARE(a->comm, b->comm);
}

void delays_find(struct selection *selection, struct order order, delay_row_vec *rows)
{
	struct query query = { SOURCE_RUNNABLE,
			       { { KEY_COMM, KEY_DELAY }, 2 },
			       .metrics = WAIT_METRICS };
	struct table lengths, commands;

	table_init_from(&lengths, selection, &query);
	table_init(&commands, &selection->names, &(struct key_list){ { KEY_COMM }, 1 },
		   WAIT_METRICS);
	for (u32 from = 0; from < lengths.rows.count; from++) {
		u32 index = table_add_row(&commands, &lengths, from);

		vec_slot(rows, index)->buckets[table_labels(&lengths, from)->delay] =
			table_costs(&lengths, from).of[METRIC_WAITS];
	}
	vec_for_each(row, rows) {
		row->place = table_labels(&commands, row - rows->at)->place;
		row->comm = table_comm(&commands, row - rows->at);
		row->measure.cost = table_costs(&commands, row - rows->at);
		row->p50_ns = percentile(row, 50);
		row->p90_ns = percentile(row, 90);
		row->p99_ns = percentile(row, 99);
		row->queued = ratio(row->measure.cost.wall_ns,
				    selection->stretches[row->place].elapsed_ns);
	}
	table_deinit(&lengths);
	table_deinit(&commands);
	if (rows->count)
		qsort_r(rows->at, rows->count, sizeof(*rows->at), compare_rows, &order);
}

struct delay_row delays_of_scope(const delay_row_vec *rows, const struct delay_row *first)
{
	struct delay_row sum = { .place = first->place };

	for (const struct delay_row *row = first;
	     row < rows->at + rows->count && row->place == first->place; row++) {
		sum.measure.cost.wall_ns += row->measure.cost.wall_ns;
		sum.queued += row->queued;
	}
	return sum;
}
