// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/wait_lengths.h"

/* The middle of its bucket. */
static u64 typical_delay(const struct weighted_sample *sample)
{
	u64 high = 1ULL << (sample->labels.delay + WPLAT_DELAY_SHIFT);

	return MIN(high - high / 4, sample->longest_ns);
}

void wait_lengths_add(wait_length_vec *lengths, u32 row, const struct weighted_sample *part)
{
	if (!part->wait && !part->count)
		return;
	*vec_push(lengths) = (struct wait_length){
		.wait = part->wait,
		.ns = part->wait ? part->weight.wall_ns : typical_delay(part),
		.start = part->time - part->weight.wall_ns,
		.count = part->wait ? 1 : part->count,
		.row = row,
		.place = part->labels.place,
		.is_delay = part->labels.cause == CAUSE_RUNNABLE,
	};
}

static int compare_waits(const struct wait_length *a, const struct wait_length *b)
{
	return COMPARE((size_t)a->wait, (size_t)b->wait) ?: COMPARE(a->is_delay, b->is_delay);
}

static int by_wait_and_row(const void *left, const void *right)
{
	const struct wait_length *a = left, *b = right;

	return compare_waits(a, b) ?: COMPARE(a->row, b->row);
}

static void join(struct wait_length *sum, const struct wait_length *more)
{
	sum->ns += more->ns;
	sum->start = MIN(sum->start, more->start);
}

/* Most sources give their waits in order, so only the parts of each have to be sorted. */
static void sort_by_wait(wait_length_vec *lengths)
{
	struct wait_length *all = lengths->at;

	for (size_t first = 0, end = 1; first < lengths->count; first = end++) {
		while (end < lengths->count && !compare_waits(&all[first], &all[end]))
			end++;
		if (end < lengths->count && compare_waits(&all[first], &all[end]) > 0) {
			vec_sort(lengths, by_wait_and_row);
			return;
		}
		if (end - first > 1)
			qsort(&all[first], end - first, sizeof(*all), by_wait_and_row);
	}
}

static void join_within_rows(wait_length_vec *lengths)
{
	size_t kept = 0;

	sort_by_wait(lengths);
	vec_for_each(length, lengths) {
		if (kept && length->wait && !by_wait_and_row(&lengths->at[kept - 1], length))
			join(&lengths->at[kept - 1], length);
		else
			lengths->at[kept++] = *length;
	}
	lengths->count = kept;
}

static int by_row_and_length(const void *left, const void *right)
{
	const struct wait_length *a = left, *b = right;

	return COMPARE(a->row, b->row) ?: COMPARE(a->ns, b->ns);
}

void wait_lengths_by_row(wait_length_vec *lengths)
{
	join_within_rows(lengths);
	vec_sort(lengths, by_row_and_length);
}

static int longest_first(const void *left, const void *right)
{
	const struct wait_length *a = left, *b = right;

	return COMPARE(a->place, b->place)	   ?:
		       COMPARE(b->ns, a->ns)	   ?:
		       COMPARE(a->start, b->start) ?:
						     COMPARE(a->row, b->row);
}

void wait_lengths_by_wait(wait_length_vec *lengths)
{
	size_t kept = 0;
	u64 most = 0;

	join_within_rows(lengths);
	vec_for_each(length, lengths) {
		if (!length->wait)
			continue;
		if (!kept || compare_waits(&lengths->at[kept - 1], length)) {
			most = length->ns;
			lengths->at[kept++] = *length;
			continue;
		}
		if (length->ns > most)
			lengths->at[kept - 1].row = length->row;
		most = MAX(most, length->ns);
		join(&lengths->at[kept - 1], length);
	}
	lengths->count = kept;
	vec_sort(lengths, longest_first);
}

u64 wait_lengths_percentile(const struct wait_length *sorted, u64 count, u64 percent)
{
	u64 rank = count - scale(count, 100 - percent, 100);

	if (!count)
		return 0;
	for (; rank > sorted->count; sorted++)
		rank -= sorted->count;
	return sorted->ns;
}
