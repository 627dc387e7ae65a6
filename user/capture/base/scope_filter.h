/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Guesses whether a process is in the target, so that its files are worth opening before it has a
 * sample. A wrong guess does no harm unless the file is gone by then.
 */
#ifndef WPLAT_CAPTURE_BASE_SCOPE_FILTER_H
#define WPLAT_CAPTURE_BASE_SCOPE_FILTER_H

#include "capture/base/options.h"
#include "util/map.h"

struct scope_filter {
	const struct target *target; /* NULL to take every process */
	struct map descends;	     /* by pid: 1 + whether it descends from the target's tasks */
	struct map answers;	     /* by pid: 1 + the guess, until the next sweep */
	struct map latest; /* by pid: 1 + its latest guess, or else its parent's at the fork */
};

bool scope_filter_has(struct scope_filter *filter, u32 pid);
void scope_filter_fork(struct scope_filter *filter, u32 pid, u32 parent_pid);
/* The process may have changed its cgroup or user. */
void scope_filter_exec(struct scope_filter *filter, u32 pid);
void scope_filter_exit(struct scope_filter *filter, u32 pid);
/* Any process may have. */
void scope_filter_sweep(struct scope_filter *filter);
void scope_filter_deinit(struct scope_filter *filter);

#endif
