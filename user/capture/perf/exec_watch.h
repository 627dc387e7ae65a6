/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the arguments of new programs from /proc, which is a race with their exit. */
#ifndef WPLAT_CAPTURE_PERF_EXEC_WATCH_H
#define WPLAT_CAPTURE_PERF_EXEC_WATCH_H

#include "capture/infer/inference.h"

/* perf tells of an exec before its arguments are in place, so each waits here until they are. */
struct exec_watch {
	bool live;
	bool no_args;
	struct inference *inference; /* is told of the arguments; may be NULL */
	struct map waiting;	     /* by pid */
};

void exec_watch_add(struct exec_watch *watch, u32 pid, u64 time, const char *comm, u32 user,
		    byte_vec *batch);
/* Writes the exec records whose arguments are there now. */
void exec_watch_poll(struct exec_watch *watch, byte_vec *batch);
/* The last chance for this process: its record is written with or without them. */
void exec_watch_settle(struct exec_watch *watch, u32 pid, byte_vec *batch);
void exec_watch_deinit(struct exec_watch *watch);

#endif
