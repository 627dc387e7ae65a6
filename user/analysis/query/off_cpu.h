/* SPDX-License-Identifier: GPL-2.0-only */
/* The sources of time off a CPU. Each cuts it to the selected times, and applies no other filter. */
#ifndef WPLAT_ANALYSIS_QUERY_OFF_CPU_H
#define WPLAT_ANALYSIS_QUERY_OFF_CPU_H

#include "analysis/query/selection.h"

/* Which thread a gap goes to. */
enum gap_rule {
	GAP_TO_ENDER,	/* the one that ended it, or past a tick, the one that ended the stall */
	GAP_TO_SLEEPER, /* the same, but past one that polled, to the descendant that it polled for */
	GAP_TO_OWNER,	/* the same, but to none for a wait for a CPU, or after a child's exit */
};

enum delay_detail {
	DELAYS_BY_ACCOUNT,
	DELAYS_BY_LENGTH, /* those of an account come once for each bucket of its histogram */
	DELAYS_SINGLY,	  /* the same, but only for those that have no record of their own */
};

/*
 * A scope's idle time, under a thread for each gap. What no thread explains has no account.
 * Together they are the idle time of the stretch.
 */
void off_cpu_for_each_gap(struct selection *selection, enum gap_rule rule,
			  weighted_sample_visitor *visit, void *context);
/* Each recorded sleep, finished or not. */
void off_cpu_for_each_sleep(struct selection *selection, weighted_sample_visitor *visit,
			    void *context);
/* The waits for a CPU. */
void off_cpu_for_each_delay(struct selection *selection, enum delay_detail detail,
			    weighted_sample_visitor *visit, void *context);
/* Whether that leaves none out. */
bool off_cpu_has_every_delay(const struct selection *selection);
/* Gives the parts of @sample, from @start to @end, that the stretch, spans and --parallelism take. */
void off_cpu_cut(struct selection *selection, struct weighted_sample sample, u64 start, u64 end,
		 weighted_sample_visitor *visit, void *context);

#endif
