/* SPDX-License-Identifier: GPL-2.0-only */
/* How the percentiles of each name of span changed between two recordings. */
#ifndef WPLAT_ANALYSIS_DIFF_SPAN_CHANGES_H
#define WPLAT_ANALYSIS_DIFF_SPAN_CHANGES_H

#include "analysis/diff/step_pairs.h"
#include "analysis/spans/report.h"

struct span_change {
	const char *name;
	const struct span_summary *sides[NR_SIDES]; /* NULL where there is no whole span */
	/* These are set if both sides have some. */
	s64 ns[NR_SPAN_PERCENTILES]; /* after, less before */
	double percent[NR_SPAN_PERCENTILES];
	bool is_thin[NR_SPAN_PERCENTILES]; /* on one side, few spans lie above it */
};

typedef VEC(struct span_change) span_change_vec;

/* For one scope, which has those places in the two. The reports must outlive the changes. */
void span_changes_find(const struct span_report reports[NR_SIDES], const u32 places[NR_SIDES],
		       span_change_vec *changes);

#endif
