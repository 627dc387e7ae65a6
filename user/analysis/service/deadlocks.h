/* SPDX-License-Identifier: GPL-2.0-only */
/* Cycles of threads that each wait for the next, in sleeps that only the end cut short. */
#ifndef WPLAT_ANALYSIS_SERVICE_DEADLOCKS_H
#define WPLAT_ANALYSIS_SERVICE_DEADLOCKS_H

#include "analysis/query/selection.h"
#include "analysis/service/bottleneck.h"

struct deadlocks {
	VEC(struct deadlock) all;
	struct map of_wait; /* from the number of a wait to its deadlock, from 1 */
};

void deadlocks_init(struct deadlocks *deadlocks, struct selection *selection,
		    const struct call_sites *sites);
void deadlocks_deinit(struct deadlocks *deadlocks);

#endif
