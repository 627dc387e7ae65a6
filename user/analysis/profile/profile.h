/* SPDX-License-Identifier: GPL-2.0-only */
/* Time added up by sort keys, for each selected scope. */
#ifndef WPLAT_ANALYSIS_PROFILE_PROFILE_H
#define WPLAT_ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/runs.h"
#include "analysis/query/ratios.h"
#include "analysis/query/table.h"

/* A function in the tree under a row. */
struct branch {
	u32 name;
	bool inlined;
	bool starts; /* otherwise it is the only part shown of the branch before, at the same depth */
	u32 depth;
	u32 level; /* calls from the top of the tree */
	struct measure measure;
};

struct row {
	u32 values[MAX_KEYS]; /* in the order of the profile's keys */
	u32 depth;	      /* in a hierarchy: it has values for the first depth + 1 keys */
	u32 comm;	      /* the name under which it was last seen */
	struct measure self;
	const struct measure *with_children; /* all that it is on the stack of, if that is wanted */
	struct runs runs;		     /* if it has a step */
	u32 first_branch;
	u32 nr_branches;
};

static inline const struct measure *row_total(const struct row *row)
{
	return row->with_children ?: &row->self;
}

struct scope_profile {
	const struct scope *scope;
	const struct stretch *stretch;
	VEC(struct row) rows; /* in order; in a hierarchy, each group before its parts */
	VEC(struct branch) branches;
	struct measure idle; /* that no row has; zero if the filter or the limit leaves it out */
	struct measure selected; /* the rows and idle, before the limit */
};

enum graph {
	GRAPH_NONE,
	GRAPH_CALLEES, /* from the outside in */
	GRAPH_CALLERS,
};

struct profile_options {
	struct key_list keys;
	bool hierarchy;
	bool children; /* not in a hierarchy */
	enum graph graph;
	struct order order;
	double percent_limit; /* of the elapsed time, as is the next */
	double graph_limit;
	u64 quantum_ns; /* for the key of time */
	/* By the index of a run among the steps, with SLACK_UNKNOWN where it is; or NULL. */
	const u64 *slack_ns;
};

struct profile {
	struct counter_ratios ratios;
	struct selection *selection;
	const struct profile_options *options;
	VEC(struct scope_profile) scopes;
	u64 *of_symbol; /* the default metric, sampled in each; NULL if no function is shown */
	struct arena *totals; /* that rows point to */
	bool charges_idle;    /* a row has the idle time in which its step was waited for */
};

/* Whether it looks at frames and stacks. */
bool profile_needs_code(const struct profile_options *options);
void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options);
void profile_deinit(struct profile *profile);
/* The value of a numeric key. That of time is the start of its stretch, in nanoseconds. */
static inline u64 profile_number(const struct profile *profile, enum key key, u32 value)
{
	return key == KEY_TIME ? value * profile->options->quantum_ns : value;
}

/* The first of a scope's leading rows whose rank rests on too few samples, or NULL. */
const struct row *profile_shaky_row(const struct profile *profile,
				    const struct scope_profile *scope);

#endif
