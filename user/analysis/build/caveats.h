/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording could not show about its build. */
#ifndef WPLAT_ANALYSIS_BUILD_CAVEATS_H
#define WPLAT_ANALYSIS_BUILD_CAVEATS_H

#include "analysis/build/predictor.h"

/* A bit for each. The predictor has its graph and its replay. */
u32 caveats_find(const struct predictor *predictor);

#endif
