/* SPDX-License-Identifier: GPL-2.0-only */
/* In a pipeline of thread pools, the stage that the others wait for. */
#ifndef WPLAT_ANALYSIS_SERVICE_STAGES_H
#define WPLAT_ANALYSIS_SERVICE_STAGES_H

#include "analysis/service/bottleneck.h"
#include "analysis/service/targets.h"

/* Adds at most one for each scope that is no build. */
void stages_find(struct selection *selection, const struct call_sites *sites,
		 const enum target *targets, bottleneck_vec *bottlenecks);

#endif
