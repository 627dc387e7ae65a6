/* SPDX-License-Identifier: GPL-2.0-only */
/* How long threads were ready to run before they got a CPU, by command. */
#ifndef WPLAT_ANALYSIS_WAITS_DELAYS_H
#define WPLAT_ANALYSIS_WAITS_DELAYS_H

#include "analysis/query/order.h"

struct delay_row {
	u32 place;		/* of its scope in the selection */
	u32 comm;		/* a name */
	struct measure measure; /* with the metrics of waits */
	u64 p50_ns;		/* the percentiles are right within a factor of two */
	u64 p90_ns;
	u64 p99_ns;
	double queued; /* the average number of its threads that were waiting */
	u64 buckets[WPLAT_NR_DELAYS];
};

/* By scope, and then in order, or else the most delayed first. */
typedef VEC(struct delay_row) delay_row_vec;

void delays_find(struct selection *selection, struct order order, delay_row_vec *rows);
/* The total and the queue of the scope whose first row is @first. */
struct delay_row delays_of_scope(const delay_row_vec *rows, const struct delay_row *first);

#endif
