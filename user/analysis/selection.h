/* SPDX-License-Identifier: GPL-2.0-only */
/* Which scopes and which slices a reader has asked for. */
#ifndef WPLAT_ANALYSIS_SELECTION_H
#define WPLAT_ANALYSIS_SELECTION_H

#include "analysis/keys.h"
#include "util/ranges.h"

/* All zeros selects everything. */
struct filter {
	const char *scope;
	range_vec parallelism;
	VEC(const char *)
	lists[NR_KEYS]; /* of names with commas between, for keys that have names */
};

struct selection {
	const struct recording *rec;
	const struct filter *filter;
	struct names names;
	u32_vec scopes; /* in the order to show them */
	u32 *place;	/* for each of the recording's scopes: its index there + 1, or 0 */
	struct map verdicts;
};

struct error *selection_init(struct selection *selection, const struct recording *rec,
			     const struct filter *filter);
void selection_deinit(struct selection *selection);
void selection_for_each_slice(struct selection *selection, slice_visitor *visit, void *context);
/* Whether the filter leaves out anything inside a scope. */
bool filter_narrows(const struct filter *filter);
/* The scope's idle time, or 0 if the filter leaves that out. */
u64 selection_idle_ns(const struct selection *selection, const struct scope *scope);
void filter_deinit(struct filter *filter);

#endif
