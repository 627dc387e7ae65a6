/* SPDX-License-Identifier: GPL-2.0-only */
/* How long each wait was in each row of a table, for counts, percentiles and the longest waits. */
#ifndef WPLAT_ANALYSIS_WAITS_WAIT_LENGTHS_H
#define WPLAT_ANALYSIS_WAITS_WAIT_LENGTHS_H

#include "analysis/query/weighted_sample.h"

struct wait_length {
	const struct wait *wait; /* NULL for delays that were only counted, by their length */
	u64 ns;			 /* of each */
	u64 start;
	u64 count;
	u32 row;
	u32 place;
	bool is_delay; /* it is the part of that wait after the sleep */
};

typedef VEC(struct wait_length) wait_length_vec;

void wait_lengths_add(wait_length_vec *lengths, u32 row, const struct weighted_sample *part);
/* Makes one of the parts that a wait has in a row. They are then by row, the shortest first. */
void wait_lengths_by_row(wait_length_vec *lengths);
/* Makes one of all a wait's parts, in the row of the most. They are then by scope, the longest first. */
void wait_lengths_by_wait(wait_length_vec *lengths);
/* The length that @percent of the waits do not exceed. They start at @sorted, and there are @count. */
u64 wait_lengths_percentile(const struct wait_length *sorted, u64 count, u64 percent);

#endif
