// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/delays.h"

/* Inside its bucket, a delay is placed by its rank. */
static u64 percentile(const struct delay_row *row, u64 percent)
{
	u64 rank = MAX(scale(row->count, percent, 100), 1), low = 0;

	for (int k = 0; k < WPLAT_NR_DELAYS; k++) {
		u64 high = k == WPLAT_NR_DELAYS - 1 ? row->longest_ns :
						      1ULL << (k + WPLAT_DELAY_SHIFT);

		high = MAX(MIN(high, row->longest_ns), low);
		if (rank <= row->buckets[k])
			return low + scale(high - low, rank, row->buckets[k]);
		rank -= row->buckets[k];
		low = high;
	}
	return row->longest_ns;
}

static void add_account(struct delay_row *row, const struct wplat_waits *waits)
{
	row->total_ns += waits->delay_ns;
	row->longest_ns = MAX(row->longest_ns, waits->longest_delay_ns);
	for (int k = 0; k < WPLAT_NR_DELAYS; k++) {
		row->buckets[k] += waits->delays[k];
		row->count += waits->delays[k];
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct delay_row *a = left, *b = right;

	return COMPARE(a->place, b->place)		 ?:
		       COMPARE(b->total_ns, a->total_ns) ?:
							   COMPARE(a->comm, b->comm);
}

void delays_find(struct selection *selection, delay_row_vec *rows)
{
	struct map index = {};

	vec_for_each(account, &selection->rec->accounts) {
		u32 place = selection->place[account->label.scope], comm;
		u64 key;

		if (!account->labelled || !place || !account->waits || !account->waits->delay_ns)
			continue;
		comm = names_string(&selection->names, account->label.comm);
		key = (u64)place << 32 | comm;
		if (!map_get(&index, key)) {
			*vec_push(rows) = (struct delay_row){ .place = place - 1, .comm = comm };
			map_set(&index, key, rows->count);
		}
		add_account(&rows->at[map_get(&index, key) - 1], account->waits);
	}
	map_deinit(&index);
	vec_for_each(row, rows) {
		row->p50_ns = percentile(row, 50);
		row->p90_ns = percentile(row, 90);
		row->p99_ns = percentile(row, 99);
		row->queued =
			ratio(row->total_ns, selection_scope(selection, row->place)->elapsed_ns);
	}
	vec_sort(rows, compare_rows);
}

struct delay_row delays_of_scope(const delay_row_vec *rows, const struct delay_row *first)
{
	struct delay_row sum = { .place = first->place };

	for (const struct delay_row *row = first;
	     row < rows->at + rows->count && row->place == first->place; row++) {
		sum.total_ns += row->total_ns;
		sum.queued += row->queued;
	}
	return sum;
}
