/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns waits into holdups, each under its root cause: a wait for a lock whose holder waits for the
 * disk is the disk's. No time is in two of them.
 */
#ifndef WPLAT_ANALYSIS_SERVICE_ROOT_CAUSES_H
#define WPLAT_ANALYSIS_SERVICE_ROOT_CAUSES_H

#include "analysis/service/deadlocks.h"
#include "analysis/service/holdups.h"

void root_causes_find(struct selection *selection, const struct call_sites *sites,
		      const struct deadlocks *deadlocks, holdup_vec *holdups);

#endif
