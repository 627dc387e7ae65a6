/* SPDX-License-Identifier: GPL-2.0-only */
/* Estimates the elapsed time if some of the work ran at another speed. */
#ifndef WPLAT_ANALYSIS_WHAT_IF_H
#define WPLAT_ANALYSIS_WHAT_IF_H

#include "analysis/selection.h"

struct change {
	char *name;
	double factor; /* how many times as fast */
	bool matched;
};

typedef VEC(struct change) change_vec;

/* For one scope. */
struct estimate {
	u64 affected_ns; /* the wall time of what changes */
	u64 alone_ns;	 /* the part of that in which nothing else ran */
	u64 elapsed_ns;
	u64 cautious_ns; /* the elapsed time if only that part changes */
	bool is_shaky;	 /* the two are far apart */
};

/* Adds items such as xz=4x, with commas between. */
struct error *changes_parse(change_vec *changes, const char *text);
void changes_deinit(change_vec *changes);
/* Fills in one estimate for each selected scope. Fails if a change names nothing that ran. */
struct error *what_if_estimate(struct selection *selection, change_vec *changes,
			       struct estimate *estimates);

#endif
