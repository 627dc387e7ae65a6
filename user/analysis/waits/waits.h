/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope's idle time, or all its threads' sleep, added up by who waited and why. */
#ifndef WPLAT_ANALYSIS_WAITS_WAITS_H
#define WPLAT_ANALYSIS_WAITS_WAITS_H

#include "analysis/query/order.h"

struct wait_key {
	u32 place; /* of its scope in the selection */
	u32 comm;  /* a name, as is the next; NAME_IDLE where no thread ended the gap */
	u32 waker; /* or NO_WAKER */
	u32 cause;
	u32 stack;
};

struct wait_row {
	struct wait_key key;
	struct measure measure;
	u32 values[MAX_KEYS]; /* of the keys that were asked for */
};

/* The metrics of its rows. A gap under 1 ms is in their time, and not in their count. */
#define WAIT_METRICS \
	(METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_WAITS) | METRIC_BIT(METRIC_LONGEST))

struct wait_options {
	struct key_list keys; /* with none, rows go by command, waker and reason */
	bool stacks;
	bool blocked; /* each thread's sleep, whether or not the scope was idle */
	double percent_limit;
	struct order order;
};

/* By scope, and then in order. Without a limit, a scope's add up to its idle time. */
typedef VEC(struct wait_row) wait_row_vec;

void waits_find(struct selection *selection, const struct wait_options *options,
		wait_row_vec *rows);

#endif
