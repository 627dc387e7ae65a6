/* SPDX-License-Identifier: GPL-2.0-only */
/* When the steps behind each row of a profile ran, and how they ended. */
#ifndef WPLAT_ANALYSIS_RUNS_H
#define WPLAT_ANALYSIS_RUNS_H

#include "analysis/steps.h"

struct runs {
	u32 count;
	u32 status;	 /* the first failure, or else 0 if any status is known */
	u64 start_ns;	 /* of the first, from the scope's start */
	u64 duration_ns; /* for which any was under way */
};

/* All zeros is an empty one. */
struct run_list {
	struct map seen;
	VEC(struct run) all;
};

struct run {
	u32 row;
	const struct step *step;
};

void run_list_add(struct run_list *list, u32 row, const struct steps *steps,
		  const struct step *step);
/* Puts each row's runs together, and in time order. */
void run_list_sort(struct run_list *list);
/* Sums up the runs of @first's row, and returns those of the next. */
const struct run *run_list_sum(const struct run_list *list, const struct run *first,
			       const struct scope *scope, struct runs *runs);
void run_list_deinit(struct run_list *list);

#endif
