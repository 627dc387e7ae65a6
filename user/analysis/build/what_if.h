/* SPDX-License-Identifier: GPL-2.0-only */
/* The elapsed time if some of the work went at another speed. */
#ifndef WPLAT_ANALYSIS_BUILD_WHAT_IF_H
#define WPLAT_ANALYSIS_BUILD_WHAT_IF_H

#include "analysis/build/predictor.h"

struct change {
	char *name;
	double factor; /* how many times as fast */
	bool matched;
};

typedef VEC(struct change) change_vec;

/* For one scope. */
struct estimate {
	u64 affected_ns; /* the wall time of what changes, and the idle time that it waited */
	u64 alone_ns;	 /* the part of that in which nothing else ran */
	struct prediction prediction;
	struct question question; /* for the predictor, with the recorded CPUs and jobs */
};

/* Adds items such as xz=4x, with commas between. */
struct error *changes_parse(change_vec *changes, const char *text);
void changes_deinit(change_vec *changes);
/*
 * One estimate for each selected scope. @predictors may be NULL. It fails if a change names nothing
 * that ran, and the estimates must be destroyed even then.
 */
struct error *estimates_create(struct estimate **estimates, struct selection *selection,
			       struct predictor *predictors, change_vec *changes);
void estimates_destroy(struct estimate *estimates, const struct selection *selection);

#endif
