/* SPDX-License-Identifier: GPL-2.0-only */
/* Which scopes and which slices a reader has asked for. */
#ifndef WPLAT_ANALYSIS_SELECTION_H
#define WPLAT_ANALYSIS_SELECTION_H

#include "analysis/gaps.h"
#include "analysis/keys.h"
#include "analysis/window.h"
#include "util/ranges.h"

/* All zeros selects everything. */
struct filter {
	const char *scope;
	range_vec parallelism;
	struct window time;
	bool with_callers; /* the lists of code match anywhere on a stack */
	bool blocked;	   /* time asleep, in the place of time on a CPU */
	VEC(const char *)
	lists[NR_KEYS]; /* of names with commas between, for keys that have names */
};

struct selection {
	const struct recording *rec;
	const struct filter *filter;
	struct names names;
	u32_vec scopes; /* in the order to show them */
	u32 *place;	/* for each of the recording's scopes: its index there + 1, or 0 */
	u64 from;
	u64 to;
	gap_vec *gaps; /* for each of the recording's scopes, if it has details */
	struct map verdicts;
};

struct error *selection_init(struct selection *selection, const struct recording *rec,
			     const struct filter *filter);
void selection_deinit(struct selection *selection);
void selection_for_each_slice(struct selection *selection, slice_visitor *visit, void *context);
/*
 * For a visitor that asks a slice only for its account, its weight and its time alone. If the
 * filter allows, it gets whole accounts, and no sample is read.
 */
void selection_for_each_account(struct selection *selection, slice_visitor *visit, void *context);
bool selection_takes_name(struct selection *selection, enum key key, u32 name);
/* Whether the filter leaves out anything inside a scope. */
bool filter_narrows(const struct filter *filter);
/* Whether what it selects does not depend on samples. */
bool filter_is_exact(const struct filter *filter);
/* The scope's idle time, or 0 if the filter leaves that out. */
u64 selection_idle_ns(const struct selection *selection, const struct scope *scope);
void filter_deinit(struct filter *filter);

static inline const struct scope *selection_scope(const struct selection *selection, u32 place)
{
	return &selection->rec->scopes.at[selection->scopes.at[place]];
}

#endif
