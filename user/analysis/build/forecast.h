/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat predict shows for one scope. */
#ifndef WPLAT_ANALYSIS_BUILD_FORECAST_H
#define WPLAT_ANALYSIS_BUILD_FORECAST_H

#include "analysis/build/speedups.h"
#include "analysis/build/what_if.h"

struct forecast_options {
	u32_vec cpus; /* each list may be empty */
	u32_vec jobs;
	bool best_order;
	change_vec changes;
};

struct forecast {
	const struct predictor *predictor;
	VEC(struct prediction) predictions;
	struct speedups
		speedups; /* of the build as it was recorded; only if no change is asked for */
};

/* @estimate is that of the changes, or NULL. */
void forecast_init(struct forecast *forecast, struct predictor *predictor,
		   const struct forecast_options *options, const struct estimate *estimate);
void forecast_deinit(struct forecast *forecast);

#endif
