/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical path as a build's graph gives it, which takes no record of wake-ups. */
#ifndef WPLAT_ANALYSIS_WAITS_GRAPH_PATH_H
#define WPLAT_ANALYSIS_WAITS_GRAPH_PATH_H

#include "analysis/graph/graph.h"
#include "analysis/waits/path.h"

/* Adds the parts, the last first. Within a phase, only the amount of each state is known. */
void graph_path_find(const struct build_graph *graph, path_part_vec *parts);
/* Gives the parts of each job's step what that job started after. */
void graph_path_explain(const struct build_graph *graph, path_part_vec *parts);

#endif
