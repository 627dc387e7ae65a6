/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile, and the advice that goes with it. */
#ifndef WPLAT_ANALYSIS_BUILD_REPORT_H
#define WPLAT_ANALYSIS_BUILD_REPORT_H

#include "analysis/build/findings.h"
#include "analysis/build/what_if.h"
#include "analysis/profile/profile.h"

struct report {
	const struct profile *profile;
	const change_vec *changes;
	/* Each is NULL, or has an entry for each of the profile's scopes. */
	const struct predictor *predictors;
	const struct findings *findings;
	const struct estimate *estimates;
};

#endif
