/* SPDX-License-Identifier: GPL-2.0-only */
/* The dependencies that files and command lines show. */
#ifndef WPLAT_ANALYSIS_GRAPH_DATA_FLOW_H
#define WPLAT_ANALYSIS_GRAPH_DATA_FLOW_H

#include "analysis/graph/dependencies.h"

/* Adds them in any order, and sets each job's ->wrote. */
void data_flow_find(struct dependencies *dependencies, const struct jobs *jobs,
		    const struct interner *names);

#endif
