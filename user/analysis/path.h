/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical path: the chain of wake-ups that set a scope's elapsed time. */
#ifndef WPLAT_ANALYSIS_PATH_H
#define WPLAT_ANALYSIS_PATH_H

#include "analysis/causes.h"
#include "analysis/selection.h"

enum path_state {
	PATH_RUNNING,
	PATH_RUNNABLE,
	PATH_BLOCKED,
	NR_PATH_STATES
};

extern const char *const path_state_names[NR_PATH_STATES];

struct path_part {
	const struct account *account; /* NULL before the first thread and after the last */
	enum path_state state;
	enum cause cause; /* if it is blocked */
	u32 waker;	  /* a string: who outside the scope woke it */
	u64 start;
	u64 end;
};

typedef VEC(struct path_part) path_part_vec;

struct paths {
	struct selection *selection;
	VEC(path_part_vec) scopes; /* in the selection's order; each in time order, with no holes */
};

void paths_init(struct paths *paths, struct selection *selection);
void paths_deinit(struct paths *paths);
/* The ids of a part's names. */
u32 path_part_comm(struct names *names, const struct path_part *part);
u32 path_part_step(struct names *names, const struct path_part *part);

#endif
