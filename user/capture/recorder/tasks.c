// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/batch.h"
#include "capture/infer/local_file.h"
#include "capture/infer/response_files.h"
#include "capture/recorder/tasks.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/proc_memory.h"

/* @name and @cwd may be NULL. */
static void write_event(struct tasks *tasks, struct task_event event, const char *name,
			const char *cwd)
{
	if (tasks->carried)
		carried_tasks_take(tasks->carried, tasks->writer, &event, name ?: "", cwd ?: "");
	event.name = name ? writer_string(tasks->writer, name) : 0;
	event.cwd = cwd ? writer_string(tasks->writer, cwd) : 0;
	writer_task_event(tasks->writer, &event);
}

static void take_fork(struct tasks *tasks, const struct wplat_record_fork *record)
{
	struct task_event event = { .kind = TASK_FORK,
				    .time = record->header.time,
				    .pid = record->pid,
				    .tid = record->tid,
				    .parent_pid = record->parent_pid,
				    .parent_tid = record->parent_tid };

	if (record->pid == record->tid)
		map_set(&tasks->known, record->pid, record->header.time ?: 1);
	write_event(tasks, event, NULL, NULL);
}

static void take_rename(struct tasks *tasks, const struct wplat_record_rename *record)
{
	struct task_event event = { .kind = TASK_RENAME,
				    .time = record->header.time,
				    .pid = record->pid,
				    .tid = record->tid };
	char comm[WPLAT_COMM_LEN + 1] = {};

	if (record->header.flags & WPLAT_RENAME_EXEC)
		map_set(&tasks->exec_began, record->pid, record->header.time);
	else
		write_event(tasks, event, memcpy(comm, record->comm, WPLAT_COMM_LEN), NULL);
}

/* The event's arguments then lie in @expanded. The perf engine has done this already. */
static void read_response_files(struct task_event *event, const struct wplat_record_exec *record,
				byte_vec *expanded)
{
	auto_free char *folder = NULL;
	struct proc_status status;

	if (event->flags || !response_files_are_named(event->args, event->args_size))
		return;
	folder = record->cwd_bytes ?
			 xstrndup_text(event->args + event->args_size, record->cwd_bytes) :
			 file_read_link("/proc/%u/cwd", event->pid);
	if (!proc_read_status(event->pid, &status))
		status.uid = USER_UNKNOWN;
	if (!response_files_expand_args(expanded, event->args, event->args_size,
					(struct launch){ event->time, folder, status.uid }))
		return;
	event->args = (const char *)expanded->at;
	event->args_size = expanded->count;
}

/* The event is dated from the rename inside exec, since that is where the new account starts. */
static void take_exec(struct tasks *tasks, const struct wplat_record_exec *record)
{
	const char *path = (const char *)(record + 1), *args = path + record->path_bytes;
	struct task_event event = {
		.kind = TASK_EXEC,
		.time = map_get(&tasks->exec_began, record->pid) ?: record->header.time,
		.flags = (record->header.flags & WPLAT_EXEC_ARGS_CUT ? TASK_ARGS_CUT : 0) |
			 (record->header.flags & RECORD_EXEC_ARGS_MISSED ? TASK_ARGS_MISSED : 0),
		.pid = record->pid,
		.tid = record->tid,
		.args = args,
		.args_size = record->args_bytes,
	};
	auto_free char *name = xstrndup_text(path, record->path_bytes), *cwd = NULL;
	byte_vec expanded = {};

	if (tasks->live)
		read_response_files(&event, record, &expanded);
	if (record->cwd_bytes)
		cwd = xstrndup_text(args + record->args_bytes, record->cwd_bytes);
	else if (tasks->live && !(event.flags & TASK_ARGS_MISSED))
		cwd = file_read_link("/proc/%u/cwd", record->pid);
	map_set(&tasks->exec_began, record->pid, 0);
	map_set(&tasks->known, record->pid, record->header.time ?: 1);
	write_event(tasks, event, name, cwd);
	vec_deinit(&expanded);
}

static void take_exit(struct tasks *tasks, const struct wplat_record_exit *record)
{
	u32 flags = (record->header.flags & WPLAT_EXIT_PROCESS ? TASK_PROCESS_ENDS : 0) |
		    (record->header.flags & RECORD_EXIT_STATUS_UNKNOWN ? TASK_STATUS_UNKNOWN : 0);

	write_event(tasks,
		    (struct task_event){ .kind = TASK_EXIT,
					 .flags = flags,
					 .time = record->header.time,
					 .pid = record->pid,
					 .tid = record->tid,
					 .status = record->status,
					 .max_rss_bytes = record->max_rss_kib * 1024ULL },
		    NULL, NULL);
}

void tasks_take(struct tasks *tasks, const struct wplat_record *record)
{
	if (record->type == WPLAT_RECORD_FORK)
		take_fork(tasks, (const void *)record);
	else if (record->type == WPLAT_RECORD_RENAME)
		take_rename(tasks, (const void *)record);
	else if (record->type == WPLAT_RECORD_EXEC)
		take_exec(tasks, (const void *)record);
	else if (record->type == WPLAT_RECORD_EXIT)
		take_exit(tasks, (const void *)record);
}

void tasks_note_running(struct tasks *tasks, u32 pid, u64 time)
{
	struct task_event event = { .kind = TASK_FOUND, .time = time, .pid = pid, .tid = pid };
	u64 seen = map_get(&tasks->known, pid), start;
	struct proc_program program;

	if (tasks->carried)
		carried_tasks_need(tasks->carried, tasks->writer, pid);
	if (!tasks->live || !pid || time <= seen)
		return;
	map_set(&tasks->known, pid, time);
	start = seen ? proc_read_start(pid) : 0;
	if (seen && (start <= seen || start > time))
		return;
	proc_program_init(&program, pid, !tasks->no_args);
	if (!tasks->no_args && !program.args)
		event.flags = TASK_ARGS_MISSED;
	else if (program.args_size > WPLAT_MAX_ARGS_BYTES)
		event.flags = TASK_ARGS_CUT;
	event.args = program.args;
	event.args_size = MIN(program.args_size, WPLAT_MAX_ARGS_BYTES);
	event.flags |= seen ? TASK_ID_REUSED : 0;
	event.time = start ?: time;
	write_event(tasks, event, program.path, program.cwd);
	proc_program_deinit(&program);
}

void tasks_sweep(struct tasks *tasks, u64 time)
{
	u32_vec pids = {};

	carried_tasks_sweep(tasks->carried, time, &pids);
	vec_for_each(pid, &pids) {
		map_set(&tasks->known, *pid, 0);
		map_set(&tasks->exec_began, *pid, 0);
	}
	vec_deinit(&pids);
}

void tasks_deinit(struct tasks *tasks)
{
	map_deinit(&tasks->known);
	map_deinit(&tasks->exec_began);
}
