/* SPDX-License-Identifier: GPL-2.0-only */
/* What each phase needs: CPU time, threads, and time blocked on things outside the build. */
#ifndef WPLAT_ANALYSIS_GRAPH_DEMAND_H
#define WPLAT_ANALYSIS_GRAPH_DEMAND_H

#include "analysis/graph/phases.h"

/* Returns whether any threads take slots, as rustc's do. */
bool demand_find(struct phases *phases, const struct jobs *jobs);

#endif
