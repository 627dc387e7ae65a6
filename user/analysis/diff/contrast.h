/* SPDX-License-Identifier: GPL-2.0-only */
/* The difference between the means of two sets of runs, with its confidence interval. */
#ifndef WPLAT_ANALYSIS_DIFF_CONTRAST_H
#define WPLAT_ANALYSIS_DIFF_CONTRAST_H

#include "analysis/diff/step_pairs.h"

#define CONTRAST_MAX_RUNS 1000 /* a side, that it would advise */

/* A figure of one run. */
struct observation {
	double value;
	double slowdown; /* how slow the rest of that run was, where about 1 is usual; or 0 */
	u32 run;
	enum side side;
	bool outlier; /* it is left out */
};

typedef VEC(struct observation) observation_vec;
typedef VEC(double) double_vec;

struct contrast {
	u32 counts[NR_SIDES];
	double means[NR_SIDES];
	double variances[NR_SIDES];
	double change;	/* after, less before */
	double percent; /* of what it was before; 0 if that is */
	bool adjusted;	/* the figures are those of runs at one slowdown */
	/* One run a side says nothing of the noise, and then the rest is 0. */
	u32 freedom;
	double error; /* the standard error of the change */
	double tail;  /* the chance that the true change lies beyond either end */
	double low;
	double high;
};

/* It sorts them. There must be at least one. */
double median_of(double_vec *values);
/* Marks those that lie far from the others of their side: at most one in four. */
void observations_mark_outliers(observation_vec *all);

/* Each side needs a run. If the runs' slowdowns explain much of the noise, that part is taken out. */
struct contrast contrast_of(const observation_vec *all, double tail);
/* The same with another interval. */
struct contrast contrast_at(struct contrast contrast, double tail);
/*
 * How many runs a side would probably bring an end of the interval within @distance of the change,
 * and the change itself within @room of what it is now. It is more than the smaller side has, or 0
 * if CONTRAST_MAX_RUNS would not do.
 */
u32 contrast_runs_needed(const struct contrast *contrast, double distance, double room);

/* Whether its interval leaves out 0. */
static inline bool contrast_is_clear(const struct contrast *contrast)
{
	return contrast->low > 0 || contrast->high < 0;
}

#endif
