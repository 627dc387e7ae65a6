/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out which steps of two builds are the same step, though their names differ. */
#ifndef WPLAT_ANALYSIS_DIFF_STEP_PAIRS_H
#define WPLAT_ANALYSIS_DIFF_STEP_PAIRS_H

#include "util/map.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES
};

/* The keys of each map are ids of names, and its values are ids + 1. */
struct step_pairs {
	struct map shared[NR_SIDES]; /* each step of a build, to the name of its row */
	struct map former;	     /* from a row's name to what it was before, if that differs */
};

/* To start, zero it and add each step. */
void step_pairs_add(struct step_pairs *pairs, enum side side, u32 name);
/* A row that stands for several steps with temporary names gets a new name, in @texts. */
void step_pairs_settle(struct step_pairs *pairs, struct interner *texts);
void step_pairs_deinit(struct step_pairs *pairs);

#endif
