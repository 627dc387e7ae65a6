/* SPDX-License-Identifier: GPL-2.0-only */
/* What a change to each file would cost to rebuild. The rows overlap, so they add up to nothing. */
#ifndef WPLAT_ANALYSIS_PROFILE_FILE_COSTS_H
#define WPLAT_ANALYSIS_PROFILE_FILE_COSTS_H

#include "analysis/query/order.h"

/* The columns that its rows can go by. */
#define FILE_COST_METRICS \
	(METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_CPU) | METRIC_BIT(METRIC_IDLE))
#define FILE_COST_ORDERS (ORDER_BY_PARALLELISM | ORDER_BY_STEPS | ORDER_BY_READERS)

/* Only the steps and the time that the filter takes are counted. */
struct file_row {
	u32 name; /* its path, shown as those of steps are */
	bool system;
	u32 nr_readers;
	u32 nr_steps; /* the readers, the rest of their jobs, and all that is downstream */
	struct measure measure; /* of those steps */
};

struct file_scope {
	VEC(struct file_row) rows; /* in order */
	size_t nr_hidden;	   /* system files that would have had a row */
};

struct file_cost_options {
	bool system_files; /* installed headers, libraries and tools get rows too */
	double percent_limit;
	struct order order;
};

struct file_costs {
	struct selection *selection;
	struct file_scope *scopes; /* by place */
};

/* The recording must have been opened with READ_ALL_FILES. */
void file_costs_init(struct file_costs *costs, struct selection *selection,
		     const struct file_cost_options *options);
void file_costs_deinit(struct file_costs *costs);

#endif
