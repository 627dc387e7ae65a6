/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds who holds what a sleeping thread waits for. */
#ifndef WPLAT_CAPTURE_SLEEPERS_HOLDERS_H
#define WPLAT_CAPTURE_SLEEPERS_HOLDERS_H

#include "capture/sleepers/sleeper.h"

/* Good for one look at the threads. Set ->members, and leave the rest zero. */
struct holders {
	const member_vec *members;
	char *locks; /* the text of /proc/locks */
	bool pipes_listed;
	struct interner pipes;	/* as descriptors' links name them */
	struct map pipe_ends;	/* by pipe and direction: up to two processes */
	struct map by_own_tids; /* by process and the id in its namespace: a member */
};

/* Each leaves *@holder as it was if nobody is found. */
void holders_of_futex(struct holders *holders, const struct sleeper *sleeper, u32 own_tid,
		      struct holder *holder);
void holders_of_file_lock(struct holders *holders, const struct sleeper *sleeper,
			  struct holder *holder);
void holders_of_pipe(struct holders *holders, const struct sleeper *sleeper, struct holder *holder);
void holders_deinit(struct holders *holders);

#endif
