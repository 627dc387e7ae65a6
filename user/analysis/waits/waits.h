/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope's idle time, its threads' sleep or their waits for a CPU, by who waited and for what. */
#ifndef WPLAT_ANALYSIS_WAITS_WAITS_H
#define WPLAT_ANALYSIS_WAITS_WAITS_H

#include "analysis/query/order.h"
#include "analysis/waits/holder_stacks.h"

struct wait_key {
	u32 place; /* of its scope in the selection */
	u32 comm;  /* a name, as is the next; NAME_IDLE where no thread ended the gap */
	u32 waker; /* or NO_WAKER */
	u32 cause;
	u32 stack;
};

/* A wait that is divided among rows counts in each, with the length that it has there. */
struct wait_row {
	struct wait_key key;
	struct measure measure;
	u64 p50_ns;
	u64 p99_ns;
	u64 nr_began_before; /* of its waits: those that were under way when the recording began */
	u64 nr_unfinished;   /* and when it ended */
	u64 start;	     /* of a single wait */
	enum wait_object_kind kind;
	u32 values[MAX_KEYS];		/* of the keys of its table */
	holder_stack_vec holder_stacks; /* the longest first */
};

/* The metrics of its rows. A gap under 1 ms is in their time, and not in their count. */
#define WAIT_METRICS \
	(METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_WAITS) | METRIC_BIT(METRIC_LONGEST))

struct wait_options {
	enum source source; /* any one but SOURCE_ON_CPU */
	struct key_list keys;
	bool stacks; /* and with the key of holders, what they did meanwhile */
	bool only_locks;
	size_t longest; /* so many single waits of each scope, and no sums; or 0 */
	double percent_limit;
	struct order order;
};

/* By scope, and then in order. Without a limit, a scope's add up to all the time of the source. */
typedef VEC(struct wait_row) wait_row_vec;

/* The keys that say most about this recording. A table for people merges holder and waker. */
void wait_options_choose_keys(struct wait_options *options, const struct recording *rec,
			      bool for_people);
void waits_find(struct selection *selection, const struct wait_options *options,
		wait_row_vec *rows);
void wait_rows_deinit(wait_row_vec *rows);
/* The time of @count rows together. */
u64 wait_rows_total(const struct wait_row *rows, size_t count);

#endif
