/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Noise that a whole run shares. A busy or slow machine stretches all steps together, so a scope's
 * longest rows serve as controls for each other: how they fared in a run is that run's slowdown.
 */
#ifndef WPLAT_ANALYSIS_DIFF_SLOWDOWN_H
#define WPLAT_ANALYSIS_DIFF_SLOWDOWN_H

#include "analysis/diff/contrast.h"

#define MAX_CONTROLS 32

/* All zeros is one with no controls. */
struct slowdowns {
	struct control {
		u32 id;
		double mean;
		double_vec ratios; /* for each run: its value, over the mean */
	} controls[MAX_CONTROLS];
	size_t nr_controls;
	double_vec common; /* for a row that is no control, once it is known */
};

/* Offers a row as a control. Every row must come with the same runs, in the same order. */
void slowdowns_offer(struct slowdowns *slowdowns, u32 id, const observation_vec *row);
/*
 * Gives each run of the row its slowdown, from the other rows. That is 0 if there are too few, or if the
 * slowdown itself has clearly changed from one side to the other, since then it is no noise.
 */
void slowdowns_apply(struct slowdowns *slowdowns, u32 id, observation_vec *row, double tail);
void slowdowns_deinit(struct slowdowns *slowdowns);

#endif
