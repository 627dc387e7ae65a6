/* SPDX-License-Identifier: GPL-2.0-only */
/* Who ran what: the recording's task events, as a tree of programs. */
#ifndef WPLAT_ANALYSIS_MODEL_PROGRAMS_H
#define WPLAT_ANALYSIS_MODEL_PROGRAMS_H

#include "store/recording.h"

#define STATUS_UNKNOWN (~0U)

/* A process from its fork or an exec, up to its next exec or its end. */
struct program {
	const struct task_event *exec; /* NULL for a fork, or where nothing is known */
	u64 start;
	u64 end;
	u32 pid;
	u32 parent;	   /* the program that forked or executed it, which comes before it; or 0 */
	u32 process;	   /* the first program of its process */
	u32 earlier;	   /* the one before it with the same process id, or 0 */
	u32 comm;	   /* a string: the first name under which it ran */
	u32 status;	   /* of its process, as wait() gives it; set in ->process alone */
	u64 max_rss_bytes; /* the same: its peak memory, or 0 if that is unknown */
	bool exited;	   /* its process was seen to end, while running it */
};

/* Program 0 is a blank one. The recording must have been opened with details. */
struct programs {
	VEC(struct program) all;
	u32 *of_account;
	struct map latest; /* by process id */
};

void programs_init(struct programs *programs, const struct recording *rec);
void programs_deinit(struct programs *programs);
/* What that process was running at @time, or 0. */
u32 programs_find(const struct programs *programs, u32 pid, u64 time);

#endif
