/* SPDX-License-Identifier: GPL-2.0-only */
/* Each process's life, cut wherever it starts another or lets another go on. */
#ifndef WPLAT_ANALYSIS_GRAPH_PHASES_H
#define WPLAT_ANALYSIS_GRAPH_PHASES_H

#include "analysis/graph/dependencies.h"

/* It begins where the one before it ends. Until ->resumed, its process waited for children. */
struct phase {
	u64 resumed;
	u64 end;
	/* Its demand, which does not depend on how busy the machine was. */
	u64 cpu_ns;
	u64 blocked_ns;
	float width;  /* how many threads could run at once */
	float widest; /* how many might, with more CPUs */
	u32 process;
	u32 job;       /* that it starts, in the slot that the job will have; or 0 */
	bool is_first; /* of its process, as is the next */
	bool is_last;
	bool in_company; /* a driver's, with other jobs under way */
};

struct phase_span {
	u32 first;
	u32 last;
	u32 started_by; /* a phase of its parent, as is the next */
	u32 joined_by;
	bool is_sampled; /* its totals do not tell when it worked, so its samples must */
};

struct phases {
	VEC(struct phase) all;
	struct phase_span *of_process;
};

/* They have no demand yet. */
void phases_init(struct phases *phases, const struct jobs *jobs,
		 const struct dependencies *dependencies);
void phases_deinit(struct phases *phases);
/* The first phase of the process that ends at @time or after it, or else its last. */
u32 phases_find(const struct phases *phases, u32 process, u64 time);

static inline u64 phase_start(const struct jobs *jobs, const struct phase *phase)
{
	return phase->is_first ? jobs->processes.at[phase->process].start : phase[-1].end;
}

#endif
