/* SPDX-License-Identifier: GPL-2.0-only */
/* Replays a graph on some CPUs and slots. Threads that are ready share the CPUs evenly. */
#ifndef WPLAT_ANALYSIS_GRAPH_SIMULATOR_H
#define WPLAT_ANALYSIS_GRAPH_SIMULATOR_H

#include "analysis/graph/graph.h"

/* What a process's demand is multiplied by. */
struct pace {
	float cpu;
	float blocked;
};

struct scenario {
	double cpus;
	u32 slots; /* 0 for the recorded ones */
	enum certainty certainty;
	bool widest;	 /* each phase uses all the threads that it might */
	double slowdown; /* of all CPU work; 0 is the same as 1 */
	/* Each of these may be NULL. */
	const float *slowdowns;	  /* by phase */
	const struct pace *paces; /* by process */
	const double *ranks;  /* by job: the least gets a slot first; otherwise the earliest does */
	const bool *released; /* by job: whether it is not held back */
};

struct outcome {
	double elapsed_ns;
	double delay_ns; /* ready with no CPU, added up over threads */
	u64 peak_rss_bytes;
};

/* When each phase ran. */
struct schedule {
	u32_vec order; /* in which they ended */
	struct scheduled {
		double start;
		double end;
		u32 slot_from; /* the phase whose end gave it a slot, + 1; or 0 */
	} * of_phase;
};

/* @schedule may be NULL. */
struct outcome simulate(const struct build_graph *graph, const struct scenario *scenario,
			struct schedule *schedule);
void schedule_deinit(struct schedule *schedule);

#endif
