/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader has asked for. All zeros selects everything. */
#ifndef WPLAT_ANALYSIS_QUERY_FILTER_H
#define WPLAT_ANALYSIS_QUERY_FILTER_H

#include "analysis/query/keys.h"
#include "analysis/query/window.h"
#include "util/ranges.h"

/* Only the keys before this one can have a list of names. */
#define NR_LISTED_KEYS KEY_REACH

typedef VEC(const char *) typed_vec;

/* Keeps the time inside spans. With no names, it takes those of every name. */
struct span_filter {
	bool given;
	typed_vec names;   /* patterns, as for a shell */
	u64 slowest_count; /* at most one of these two is not 0 */
	double slowest_percent;
};

struct filter {
	const char *scope;
	range_vec parallelism;
	struct window time;
	struct span_filter spans;
	typed_vec steps;	   /* patterns, as for a shell */
	typed_vec lists[MAX_KEYS]; /* by key: lists of names with commas between */
	bool with_callers;	   /* the lists of code match anywhere on a stack */
};

/* The filter's verdicts so far. To start, set the first two and zero the rest. */
struct matcher {
	const struct filter *filter;
	struct names *names;
	struct map verdicts;
	bool *programs; /* by program: whether --step takes it */
};

/* Whether it leaves out anything inside a scope. */
bool filter_narrows(const struct filter *filter);
/* Whether it chooses threads by their commands or steps. */
bool filter_chooses_threads(const struct filter *filter);
/* Whether it chooses threads, code or spans by name. */
bool filter_has_names(const struct filter *filter);
/* Whether it looks at stacks. */
bool filter_needs_code(const struct filter *filter);
/* Whether what it selects does not depend on samples. */
bool filter_is_exact(const struct filter *filter);
void filter_deinit(struct filter *filter);

static inline bool span_filter_ranks(const struct span_filter *filter)
{
	return filter->slowest_count || filter->slowest_percent > 0;
}

/* These apply all of the filter but its scope, its time and its spans. */
bool matcher_takes(struct matcher *matcher, const struct weighted_sample *sample);
/* Only what is known of a thread. @account may be NULL. */
bool matcher_takes_thread(struct matcher *matcher, const struct account *account);
bool matcher_takes_name(struct matcher *matcher, enum key key, u32 name);
/* Whether --step was given, and names nothing. */
bool matcher_lacks_steps(struct matcher *matcher);
void matcher_deinit(struct matcher *matcher);

#endif
