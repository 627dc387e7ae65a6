/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the processes that the end of a scope waited for, and makes a tree of them. */
#ifndef WPLAT_ANALYSIS_GRAPH_PROCESSES_H
#define WPLAT_ANALYSIS_GRAPH_PROCESSES_H

#include "analysis/graph/jobs.h"

/* Fills in ->processes, ->process_of and the two fields after it. */
void processes_find(struct jobs *jobs);

#endif
