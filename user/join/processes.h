/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins task events. A process goes on across a gap if a later segment of the same boot shows it
 * again. Otherwise it ends at the gap, with no status, and its id is free for another.
 */
#ifndef WPLAT_JOIN_PROCESSES_H
#define WPLAT_JOIN_PROCESSES_H

#include "join/joiner.h"

struct joined_process {
	const struct piece *piece; /* the latest that showed it */
	u32 pid;
	u32 command; /* its id + 1 in the table, or 0 if that is unknown */
	bool ended;
};

/* All zeros is empty. */
struct joined_processes {
	VEC(struct joined_process) all;
	struct map by_pid; /* to an index + 1 */
	struct interner commands;
	struct interner events; /* those of this run */
	const struct piece *first;
};

/* Call it before the first segment of each piece. */
void joined_processes_begin_piece(struct joined_processes *processes, const struct piece *piece);
void joined_processes_take(struct joined_processes *processes, struct joiner *joiner);
/* The process has an account in the segment, whose events have been taken. */
void joined_processes_see(struct joined_processes *processes, struct joiner *joiner, u32 pid);
void joined_processes_finish(struct joined_processes *processes, struct joiner *joiner);
void joined_processes_deinit(struct joined_processes *processes);

#endif
