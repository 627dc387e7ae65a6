/* SPDX-License-Identifier: GPL-2.0-only */
/* What follows from going back through a schedule: each process's slack, and the best order. */
#ifndef WPLAT_ANALYSIS_GRAPH_SLACK_H
#define WPLAT_ANALYSIS_GRAPH_SLACK_H

#include "analysis/graph/simulator.h"

/* The schedule must have taken the likely edges. The caller frees what these return. */

/* By process: how much longer it could take before the end moves, if each job keeps its slot. */
u64 *slack_create(const struct build_graph *graph, const struct schedule *schedule);
/* By job, for a scenario: the one with the longest chain of work after its start comes first. */
double *best_ranks_create(const struct build_graph *graph, const struct schedule *schedule,
			  const struct pace *paces);

#endif
