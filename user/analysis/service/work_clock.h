/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger's integral of dt / n, where n counts every thread that has work: those that run, and
 * those that are held up. So the shares of any holdups add up to no more than the elapsed time.
 */
#ifndef WPLAT_ANALYSIS_SERVICE_WORK_CLOCK_H
#define WPLAT_ANALYSIS_SERVICE_WORK_CLOCK_H

#include "analysis/model/running_count.h"
#include "analysis/service/holdups.h"

struct work_clock {
	VEC(struct work_reading) readings;
	u64 working_ns; /* in which any thread had work */
};

/* @holdups are all those of @scope. */
void work_clock_init(struct work_clock *clock, const transition_vec *running, u32 scope,
		     struct holdup_span holdups);
void work_clock_deinit(struct work_clock *clock);
/* For some of those holdups. */
u64 work_clock_share(const struct work_clock *clock, struct holdup_span holdups);

#endif
