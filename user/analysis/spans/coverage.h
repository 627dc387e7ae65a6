/* SPDX-License-Identifier: GPL-2.0-only */
/* The times that a view of spans looks at, so that other samples and waits need not be kept. */
#ifndef WPLAT_ANALYSIS_SPANS_COVERAGE_H
#define WPLAT_ANALYSIS_SPANS_COVERAGE_H

#include "analysis/spans/report.h"
#include "store/wait_sieve.h"

struct covered_time {
	u32 tid; /* or 0 for every thread */
	u64 start;
	u64 end;
};

struct span_coverage {
	struct wait_sieve sieve;	/* for opening the same recording again */
	VEC(struct covered_time) times; /* by thread, in order, and apart */
	u32 *tids;			/* by account */
};

/* The report's members must have been chosen. */
void span_coverage_init(struct span_coverage *coverage, const struct span_report *report);
/* For the waits in all the spans that the filter takes. */
void span_coverage_init_filtered(struct span_coverage *coverage, struct selection *selection);
void span_coverage_deinit(struct span_coverage *coverage);
bool span_coverage_has(const struct span_coverage *coverage, u32 tid, u64 start, u64 end);

#endif
