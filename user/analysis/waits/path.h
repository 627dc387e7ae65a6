/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical path: the chain of waits that set a scope's elapsed time. */
#ifndef WPLAT_ANALYSIS_WAITS_PATH_H
#define WPLAT_ANALYSIS_WAITS_PATH_H

#include "analysis/graph/dependencies.h"
#include "analysis/model/causes.h"
#include "analysis/query/selection.h"

enum path_state {
	PATH_RUNNING,
	PATH_RUNNABLE,
	PATH_BLOCKED,
	NR_PATH_STATES
};

extern const char *const path_state_names[NR_PATH_STATES];

/* Why a job started no sooner. */
struct path_reason {
	enum dependency_kind kind; /* AFTER_NOTHING if that is unknown, or it is no job */
	u32 step;		   /* a name: the one that it started after */
	u32 file;		   /* a string, or 0 */
};

struct path_part {
	const struct account *account; /* NULL before the first thread and after the last */
	enum path_state state;
	enum cause cause; /* if it is blocked */
	u32 waker;	  /* a string: who outside the scope woke it */
	u32 stack;	  /* the same: where */
	struct path_reason after;
	u64 start;
	u64 end;
	const char *syscall; /* in which it is blocked, or NULL */
	u32 object;
};

typedef VEC(struct path_part) path_part_vec;

struct paths {
	struct selection *selection;
	VEC(path_part_vec) scopes; /* in the selection's order; each in time order */
	bool by_wakeups;	   /* some scope's was found from them, and not from its graph */
};

/* It is found in the whole scope, and then filtered. Only the filter leaves holes in it. */
void paths_init(struct paths *paths, struct selection *selection);
/* The same, but it has no scopes if the recording lacks what the path of any would need. */
void paths_init_if_known(struct paths *paths, struct selection *selection);
void paths_deinit(struct paths *paths);
/* The ids of a part's names. */
u32 path_part_comm(struct names *names, const struct path_part *part);
u32 path_part_step(struct names *names, const struct path_part *part);

#endif
