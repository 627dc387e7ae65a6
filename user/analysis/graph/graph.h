/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope as a graph: phases with their demands, and what each must wait for. It has no cycle. */
#ifndef WPLAT_ANALYSIS_GRAPH_GRAPH_H
#define WPLAT_ANALYSIS_GRAPH_GRAPH_H

#include "analysis/graph/phases.h"
#include "analysis/model/names.h"

/* Each graph takes a pass over the recording, so a selection of more scopes than this gets none. */
#define MAX_GRAPHS 16

struct edge {
	u32 to;
	u8 certainty;
	bool is_held_back;
};

/*
 * After the phases of the processes come some without a demand or a process, which each stand for
 * the ends of several jobs. The scope ends with the last phase of process 0.
 */
struct build_graph {
	struct jobs jobs;
	struct dependencies dependencies;
	struct phases phases;
	struct edge *edges; /* by the phase that they leave */
	u32 *first_edge;    /* by phase, and one more */
	bool threads_take_slots;
};

/* The recording must have been opened with details. @graph must not move afterwards. */
void build_graph_init(struct build_graph *graph, struct names *names, u32 scope);
void build_graph_deinit(struct build_graph *graph);

static inline const struct scope *build_graph_scope(const struct build_graph *graph)
{
	return &graph->jobs.rec->scopes.at[graph->jobs.scope];
}

#define edge_for_each(edge, graph, phase)                                           \
	for (const struct edge *edge = (graph)->edges + (graph)->first_edge[phase]; \
	     edge < (graph)->edges + (graph)->first_edge[(phase) + 1]; edge++)

#endif
