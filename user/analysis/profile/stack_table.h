/* SPDX-License-Identifier: GPL-2.0-only */
/* The table that an outline is built from, so that it can change without reading the samples. */
#ifndef WPLAT_ANALYSIS_PROFILE_STACK_TABLE_H
#define WPLAT_ANALYSIS_PROFILE_STACK_TABLE_H

#include "analysis/query/table.h"

/* A selection's time by whole stack, and by @keys, which are the first of the table's. */
struct stack_table {
	struct selection *selection;
	struct key_list keys;
	struct table table;
};

/* @keys cannot have time. */
static inline void stack_table_init(struct stack_table *stacks, struct selection *selection,
				    const struct key_list *keys)
{
	struct query query = { SOURCE_ON_CPU | SOURCE_IDLE, *keys,
			       .metrics = metrics_recorded(METRICS_OF_TIME, selection->rec) };

	*stacks = (struct stack_table){ .selection = selection, .keys = *keys };
	key_list_add(&query.keys, KEY_STACK);
	query_charge_idle_to_steps(&query, selection);
	table_init_from(&stacks->table, selection, &query);
}

/* The part of a row's stack whose innermost frame owns its time. */
static inline u32 stack_table_own_stack(const struct stack_table *stacks, u32 row)
{
	return key_list_own_stack(&stacks->keys, stacks->selection->rec,
				  table_stack(&stacks->table, row));
}

#endif
