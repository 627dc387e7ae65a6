/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile, and the advice that goes with it. */
#ifndef WPLAT_ANALYSIS_REPORT_H
#define WPLAT_ANALYSIS_REPORT_H

#include "analysis/findings.h"
#include "analysis/profile.h"
#include "analysis/what_if.h"

struct report {
	const struct profile *profile;
	const change_vec *changes;
	/* Each is NULL, or has an entry for each of the profile's scopes. */
	const struct findings *findings;
	const struct estimate *estimates;
};

#endif
