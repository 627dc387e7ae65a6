/* SPDX-License-Identifier: GPL-2.0-only */
/* What was counted over a stretch of time, without samples. */
#ifndef WPLAT_STORE_TOTALS_H
#define WPLAT_STORE_TOTALS_H

#include "store/counts.h"

struct scope_totals {
	u32 id;
	char *name;
	u64 elapsed_ns;
	u64 cpu_ns;
	u64 switches;
	u64_vec levels; /* the time with 0, 1, 2... threads running */
};

/* All zeros is empty. */
struct totals {
	VEC(struct scope_totals) scopes;
	struct map places; /* from a scope's id to its index + 1 */
	count_vec counts;
};

/* Adds it if it is new, with no name. It moves when another is added. */
struct scope_totals *totals_scope(struct totals *totals, u32 id);
void scope_totals_name(struct scope_totals *scope, const char *name);
void scope_totals_add_levels(struct scope_totals *scope, const u64 *levels, size_t count);
/* Both must come from one session. */
void totals_add(struct totals *sum, const struct totals *more);
void totals_deinit(struct totals *totals);

#endif
