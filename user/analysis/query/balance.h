/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes each cell of time hold exactly its length. Samples give their place only roughly, so a cell
 * can get more than it has room for, and is then scaled down. That excess, and the time that has no
 * place, is marked as unplaced in the cells that have room to spare. Those also share the short
 * idle gaps.
 */
#ifndef WPLAT_ANALYSIS_QUERY_BALANCE_H
#define WPLAT_ANALYSIS_QUERY_BALANCE_H

#include "analysis/query/placement.h"

struct cell_balance {
	struct weight placed;
	struct weight kept; /* of that */
	struct weight unplaced;
	u64 idle_ns;
	struct weight seen; /* while the parts are given out */
};

struct scope_balance {
	struct cells cells;
	struct cell_balance *at;
};

/* An empty one for each selected scope. */
struct scope_balance *balances_create(const struct selection *selection, const struct grid *grid);
void balances_destroy(struct scope_balance *balances, const struct selection *selection);

/* Time that lies somewhere in the cells from @first to @last. */
static inline void balance_add(struct scope_balance *balance, u32 first, u32 last,
			       struct weight weight)
{
	if (first == last)
		weight_add(&balance->at[first].placed, weight);
}

/*
 * Call it once, after all time has been added. Until the selection is settled, all the cells share
 * their scope's time. After that, the buckets share their stretch's.
 */
void balances_settle(struct scope_balance *balances, struct selection *selection);
/* Scales one of a cell's parts. Those since the last rewind add up as if they were scaled as one. */
void balance_fit(struct cell_balance *cell, struct weight *weight);
void balance_rewind(struct scope_balance *balance);

#endif
