/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the forks, renames, execs and exits, and finds the processes that came first. */
#ifndef WPLAT_CAPTURE_RECORDER_TASKS_H
#define WPLAT_CAPTURE_RECORDER_TASKS_H

#include <wplat/uapi.h>

#include "capture/recorder/carried_tasks.h"

struct tasks {
	struct writer *writer;
	bool live;
	bool no_args;
	struct map known; /* by pid: the latest time at which it is known to be the one recorded */
	struct map exec_began;	       /* by pid */
	struct carried_tasks *carried; /* NULL unless there are segments */
};

/* Ignores records of other kinds. */
void tasks_take(struct tasks *tasks, const struct wplat_record *record);
/* The process has run. If nothing has said what it is, asks /proc. */
void tasks_note_running(struct tasks *tasks, u32 pid, u64 time);
/* With segments: after the checkpoint at @time, forgets the processes that have gone. */
void tasks_sweep(struct tasks *tasks, u64 time);
void tasks_deinit(struct tasks *tasks);

#endif
