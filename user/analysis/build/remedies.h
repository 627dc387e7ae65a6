/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to a build that its graph suggests, each tried in the simulator. */
#ifndef WPLAT_ANALYSIS_BUILD_REMEDIES_H
#define WPLAT_ANALYSIS_BUILD_REMEDIES_H

#include "analysis/build/findings.h"

typedef VEC(struct finding) finding_vec;

/* Adds those that save enough. Of a finding's measure, only the wall time is set. */
void remedies_find(struct predictor *predictor, const struct names *names, finding_vec *findings);
/* Adds @finding, with its savings, if the change saves enough. Returns whether it did. */
bool remedy_try(struct predictor *predictor, const struct question *change, struct finding finding,
		finding_vec *findings);

#endif
