/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the lock that a futex belongs to, and names it. */
#ifndef WPLAT_CAPTURE_RECORDER_FUTEXES_H
#define WPLAT_CAPTURE_RECORDER_FUTEXES_H

#include "capture/recorder/futex_callers.h"
#include "capture/recorder/wait_objects.h"
#include "symbols/variables.h"

/* All zeros knows of none. It holds no ids, and so lasts from one file to the next. */
struct futexes {
	struct map processes;
	u64 nr_memories;
	u64 nr_sweeps;
	struct recent roles; /* by place */
	struct variables variables;
};

struct futex {
	u32 pid;
	u64 address;
	/* Its place, which is the same for all processes that share it. */
	u64 memory;
	u64 offset;
};

/* @parent_pid, which may be 0, stands in for a process that has already gone. */
struct futex futexes_locate(struct futexes *futexes, const struct futex_wait *wait, u32 parent_pid);
void futexes_learn(struct futexes *futexes, const struct futex *futex, struct futex_role role);
struct futex_role futexes_role(struct futexes *futexes, const struct futex *futex);
/* Whether it has an id already, or needs nothing more to get one. */
bool futexes_is_settled(struct futexes *futexes, struct wait_objects *objects,
			const struct futex *futex);
u32 futexes_object(struct futexes *futexes, struct wait_objects *objects, const struct futex *futex,
		   const struct space *space);
/* For an exec or an exit. */
void futexes_end_program(struct futexes *futexes, u32 pid);
/* Any process may have changed what it shares. */
void futexes_sweep(struct futexes *futexes);
void futexes_deinit(struct futexes *futexes);

#endif
