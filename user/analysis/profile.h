/* SPDX-License-Identifier: GPL-2.0-only */
/* Time added up by sort keys, for each selected scope. */
#ifndef WPLAT_ANALYSIS_PROFILE_H
#define WPLAT_ANALYSIS_PROFILE_H

#include "analysis/selection.h"

/* An amount of time, and how it compares with its scope. */
struct measure {
	struct weight weight;
	double latency;	    /* percent of the elapsed time */
	double overhead;    /* percent of the CPU time */
	double parallelism; /* CPU time over wall time */
};

struct row {
	u32 values[NR_KEYS]; /* in the order of the profile's keys */
	u32 depth;	     /* in a hierarchy: it has values for the first depth + 1 keys */
	u32 comm;	     /* the name under which it was last seen */
	u64 nr_samples;
	struct measure self;
};

struct scope_profile {
	const struct scope *scope;
	VEC(struct row) rows; /* by wall time; in a hierarchy, each group comes before its parts */
	struct measure whole;
	struct measure idle;	 /* zero if the filter or the limit leaves it out */
	struct measure selected; /* the rows and idle, before the limit */
};

struct profile_options {
	struct key_list keys;
	bool hierarchy;
	double percent_limit; /* of the elapsed time */
};

struct profile {
	struct selection *selection;
	const struct profile_options *options;
	VEC(struct scope_profile) scopes;
};

void profile_init(struct profile *profile, struct selection *selection,
		  const struct profile_options *options);
void profile_deinit(struct profile *profile);
struct measure measure_in(const struct recording *rec, const struct scope *scope,
			  struct weight weight);

#endif
