/* SPDX-License-Identifier: GPL-2.0-only */
/* What the busiest threads of each scope did over time. */
#ifndef WPLAT_ANALYSIS_TIMELINE_THREAD_LANES_H
#define WPLAT_ANALYSIS_TIMELINE_THREAD_LANES_H

#include "analysis/query/query.h"

enum lane_state {
	LANE_RUNNING,
	LANE_RUNNABLE,
	LANE_LOCK,
	LANE_DISK,
	LANE_ASLEEP, /* on anything else */
	NR_LANE_STATES
};

struct lane_cell {
	u64 ns[NR_LANE_STATES];
	/* Of the wait that has most of it. These are strings, or 0. */
	u64 wait_ns;
	u32 object;  /* or else the system call */
	u32 culprit; /* the holder, or who had the CPU */
};

struct thread_lane {
	const struct account *account; /* its latest */
	u64 rank_ns;		       /* running, ready, or asleep on a lock */
	u64 ns[NR_LANE_STATES];	       /* with the time that has no place in a cell */
	struct lane_cell *cells;
};

struct scope_lanes {
	VEC(struct thread_lane) lanes; /* by command and id */
	size_t nr_threads;	       /* with those that got none */
	u64 cell_ns;
	u32 nr_cells; /* of each lane */
};

/*
 * One for each selected scope, with about @most_cells in all. A scope in which a build tool ran
 * gets no lanes, since its steps say more. Without @with_waits, only running time is filled in.
 */
struct scope_lanes *thread_lanes_create(struct selection *selection, size_t most_cells,
					bool with_waits);
void thread_lanes_destroy(struct scope_lanes *all, const struct selection *selection);

/* Rounded, but so that a state that is there at all shows. */
static inline u32 lane_cell_percent(const struct scope_lanes *scope, const struct lane_cell *cell,
				    enum lane_state state)
{
	u64 percent = (scale(cell->ns[state], 200, scope->cell_ns) + 1) / 2;

	return cell->ns[state] ? MIN(MAX(percent, 1), 100) : 0;
}

#endif
