/* SPDX-License-Identifier: GPL-2.0-only */
/* How each live process began, so that every segment can say so again. */
#ifndef WPLAT_CAPTURE_RECORDER_CARRIED_TASKS_H
#define WPLAT_CAPTURE_RECORDER_CARRIED_TASKS_H

#include "capture/recorder/departures.h"
#include "store/writer.h"
#include "util/map.h"

/* All zeros is an empty table. */
struct carried_tasks {
	u64 segment;
	struct map by_pid;
	struct departures departures;
};

/* @event is about to be written, with the ids of @name and @cwd. */
void carried_tasks_take(struct carried_tasks *tasks, struct writer *writer,
			const struct task_event *event, const char *name, const char *cwd);
/* Repeats a process that has ended, if this segment has some of its time but not its records. */
void carried_tasks_need(struct carried_tasks *tasks, struct writer *writer, u32 pid);
/* A new segment begins. Repeats the live processes, with their ancestors. */
void carried_tasks_repeat(struct carried_tasks *tasks, struct writer *writer);
/* After the checkpoint at @time. Adds the processes that it has forgotten to @pids. */
void carried_tasks_sweep(struct carried_tasks *tasks, u64 time, u32_vec *pids);
void carried_tasks_deinit(struct carried_tasks *tasks);

#endif
