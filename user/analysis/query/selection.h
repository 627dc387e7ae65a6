/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording with a filter on it: which scopes, and which stretch of each. Queries start here. */
#ifndef WPLAT_ANALYSIS_QUERY_SELECTION_H
#define WPLAT_ANALYSIS_QUERY_SELECTION_H

#include "analysis/model/holders.h"
#include "analysis/model/running_count.h"
#include "analysis/model/stalls.h"
#include "analysis/query/filter.h"

/* The selected time of one scope, before any other filter. Percentages are of this. */
struct stretch {
	u64 start;
	u64 elapsed_ns;
	u64 idle_ns; /* until the selection is settled, this and the next are the whole scope's */
	struct weight busy;	/* with what is unplaced */
	struct weight unplaced; /* on a CPU, but with no thread known to be there at that time */
	u64 serial_events;	/* its METRIC_SERIAL, once a query has asked for that */
};

/* A scope's place is its position among the selected ones. */
struct selection {
	const struct recording *rec;
	const struct filter *filter;
	struct names names;
	struct matcher matcher;
	u32_vec scopes;		   /* by place: an index into the recording's */
	u32 *place;		   /* for each of the recording's scopes: its place + 1, or 0 */
	struct stretch *stretches; /* by place */
	u64 from;
	u64 to;
	bool counts_events;
	bool settled; /* by the first query */
	/* Worked out on first use. */
	struct run_clocks *clocks;
	transition_vec running;
	struct wakeups *wakeups;
	struct holders *holders;
	struct stalls *stalls;
	struct span_windows *spans;
	struct scope_balance *balances; /* by place, if --time cuts any scope */
};

/* @selection must not move afterwards. */
struct error *selection_init(struct selection *selection, const struct recording *rec,
			     const struct filter *filter);
void selection_deinit(struct selection *selection);

/* For a query, once it has filled ->balances. */
void selection_settle(struct selection *selection);

/* For a filter by spans. */
const struct span_windows *selection_spans(struct selection *selection);

/* These need a recording that was opened with details. */
const struct run_clocks *selection_clocks(struct selection *selection);
const transition_vec *selection_running(struct selection *selection);
const struct wakeups *selection_wakeups(struct selection *selection);
struct holders *selection_holders(struct selection *selection);
const struct stalls *selection_stalls(struct selection *selection);
/* Whether all of the account's life lies in the stretch. */
bool selection_holds_account(struct selection *selection, const struct account *account);

/* These have their labels, and no weight yet. @account may be NULL. */
struct weighted_sample selection_sample(const struct selection *selection,
					const struct account *account, enum source source);
struct weighted_sample selection_idle_sample(const struct selection *selection, u32 place);

static inline const struct scope *selection_scope(const struct selection *selection, u32 place)
{
	return &selection->rec->scopes.at[selection->scopes.at[place]];
}

static inline bool selection_has_account(const struct selection *selection,
					 const struct account *account)
{
	return account->labelled && selection->place[account->label.scope];
}

/* Whether the stretch is less than the whole scope. */
static inline bool selection_cuts(const struct selection *selection, u32 place)
{
	return selection->stretches[place].elapsed_ns <
	       selection_scope(selection, place)->elapsed_ns;
}

#endif
