/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool is those threads of a scope that have one name, but for a number. Threads that only have
 * their process's name go by the function that they were started with.
 */
#ifndef WPLAT_ANALYSIS_SERVICE_POOLS_H
#define WPLAT_ANALYSIS_SERVICE_POOLS_H

#include "analysis/query/selection.h"
#include "analysis/service/call_sites.h"

struct thread_pool {
	u32 place;
	u32 name;
	u32 step;
	u32 threads;
};

struct thread_pools {
	VEC(struct thread_pool) all; /* pool 0 is for the accounts that are not selected */
	u32 *of_account;
};

void thread_pools_init(struct thread_pools *pools, struct selection *selection,
		       const struct call_sites *sites);
void thread_pools_deinit(struct thread_pools *pools);

#endif
