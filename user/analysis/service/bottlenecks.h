/* SPDX-License-Identifier: GPL-2.0-only */
/* What a service's threads are held up by, from a record of every wait. */
#ifndef WPLAT_ANALYSIS_SERVICE_BOTTLENECKS_H
#define WPLAT_ANALYSIS_SERVICE_BOTTLENECKS_H

#include "analysis/service/bottleneck.h"
#include "analysis/service/targets.h"

extern const char *const bottleneck_kind_names[NR_BOTTLENECK_KINDS];

/* Whether any can be found that is told with functions. It needs a recording with details. */
bool bottlenecks_need_code(struct selection *selection);
/*
 * Adds those that cost enough, in no order. A build gets only its deadlocks. It needs a recording
 * with details, and no filter but the scope. Without its code, no function is named.
 */
void bottlenecks_find(struct selection *selection, const enum target *targets,
		      bottleneck_vec *bottlenecks);

#endif
