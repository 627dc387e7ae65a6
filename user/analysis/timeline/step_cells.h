/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact time by step, command and bucket, and where the critical path meets each step. */
#ifndef WPLAT_ANALYSIS_TIMELINE_STEP_CELLS_H
#define WPLAT_ANALYSIS_TIMELINE_STEP_CELLS_H

#include "analysis/timeline/timeline.h"
#include "analysis/waits/path.h"

struct step_cell {
	u32 place;
	u32 bucket;
	u32 reach;
	u32 bar;	      /* in its scope's timeline */
	u32 comm;	      /* a name */
	u32 nr_samples;	      /* if the event is no clock */
	struct weight weight; /* with events in the place of CPU time, if it has those */
};

/* The idle time in which a bar's step was waited for. It lies as the time of a step_cell does. */
struct idle_cell {
	u32 place;
	u32 bucket;
	u32 reach;
	u32 bar;
	u64 ns;
};

/* A stretch for which a bar is on the critical path. A break shorter than a bucket is bridged. */
struct path_mark {
	u32 place;
	u32 bar;
	u64 start;
	u64 end;
};

struct step_cells {
	VEC(struct step_cell) cells; /* by scope and bucket */
	VEC(struct idle_cell) idles; /* the same */
	VEC(struct path_mark) marks; /* by scope and start */
};

/* @paths may be NULL. */
void step_cells_init(struct step_cells *steps, const struct timelines *timelines,
		     const struct paths *paths);
void step_cells_deinit(struct step_cells *steps);

#endif
