/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact time by step, command and bucket, and where the critical path meets each step. */
#ifndef WPLAT_ANALYSIS_STEP_CELLS_H
#define WPLAT_ANALYSIS_STEP_CELLS_H

#include "analysis/timeline.h"

struct step_cell {
	u32 place;
	u32 bucket;
	u32 bar;  /* in its scope's timeline */
	u32 comm; /* a name */
	struct weight weight;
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
	VEC(struct path_mark) marks; /* by scope and start; only from an --off-cpu recording */
};

void step_cells_init(struct step_cells *steps, struct selection *selection,
		     const struct timeline *timelines);
void step_cells_deinit(struct step_cells *steps);

#endif
