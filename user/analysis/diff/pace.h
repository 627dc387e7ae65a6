/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Noise that a whole run shares. A busy or slow machine stretches all steps together, so a scope's
 * longest rows serve as controls for each other: how they fared in a run is that run's pace.
 */
#ifndef WPLAT_ANALYSIS_DIFF_PACE_H
#define WPLAT_ANALYSIS_DIFF_PACE_H

#include "analysis/diff/contrast.h"

#define MAX_CONTROLS 32

/* All zeros is one with no controls. */
struct paces {
	struct control {
		u32 id;
		double mean;
		double_vec ratios; /* for each run: its value, over the mean */
	} controls[MAX_CONTROLS];
	size_t nr_controls;
	double_vec common; /* for a row that is no control, once it is known */
};

/* Offers a row as a control. Every row must come with the same runs, in the same order. */
void paces_offer(struct paces *paces, u32 id, const observation_vec *row);
/*
 * Gives each run of the row its pace, from the other rows. That is 0 if there are too few, or if the
 * pace itself has clearly changed from one side to the other, since then it is no noise.
 */
void paces_apply(struct paces *paces, u32 id, observation_vec *row, double tail);
void paces_deinit(struct paces *paces);

#endif
