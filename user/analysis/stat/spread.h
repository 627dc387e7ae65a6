/* SPDX-License-Identifier: GPL-2.0-only */
/* The mean and the spread of a figure over several runs. */
#ifndef WPLAT_ANALYSIS_STAT_SPREAD_H
#define WPLAT_ANALYSIS_STAT_SPREAD_H

#include "util/base.h"

/* All zeros is one with no values. */
struct spread {
	u32 count;
	double mean;
	double least;
	double most;
	double deviation; /* the sample's standard deviation */
	double percent;	  /* the same, of the mean */
	double squares;
};

void spread_add(struct spread *spread, double value);
/* The nearest whole number that there is. */
u64 spread_round(double value);
s64 spread_round_signed(double value);

#endif
