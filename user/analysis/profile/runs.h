/* SPDX-License-Identifier: GPL-2.0-only */
/* When the steps behind each row of a profile ran, and how they ended. */
#ifndef WPLAT_ANALYSIS_PROFILE_RUNS_H
#define WPLAT_ANALYSIS_PROFILE_RUNS_H

#include "analysis/query/order.h"

/* All zeros is an empty one. */
struct run_list {
	struct map seen;
	VEC(struct run) all;
};

struct run {
	u32 row;
	const struct step *step;
};

/* What is known of each run of a step, beside its times. Both are by its index among the steps. */
struct run_facts {
	const struct steps *steps;
	u64 *max_rss_bytes;
	const u64 *slack_ns; /* or NULL */
};

void run_facts_init(struct run_facts *facts, const struct steps *steps, const u64 *slack_ns);
void run_facts_deinit(struct run_facts *facts);

void run_list_add(struct run_list *list, u32 row, const struct steps *steps,
		  const struct step *step);
/* Puts each row's runs together, and in time order. */
void run_list_sort(struct run_list *list);
/* Sums up the runs of @first's row, and returns those of the next. */
const struct run *run_list_sum(const struct run_list *list, const struct run *first,
			       const struct scope *scope, const struct run_facts *facts,
			       struct runs *runs);
void run_list_deinit(struct run_list *list);

#endif
