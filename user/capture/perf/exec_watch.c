// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/response_files.h"
#include "capture/perf/exec_watch.h"
#include "util/proc_memory.h"

struct pending {
	u64 time;
	u32 user;
	char comm[WPLAT_COMM_LEN];
};

static void add_exec(byte_vec *batch, u32 pid, u64 time, const struct proc_program *program,
		     u16 flags)
{
	size_t path = strlen(program->path ?: ""), cwd = strlen(program->cwd ?: "");
	size_t args = MIN(program->args_size, WPLAT_MAX_ARGS_BYTES);
	struct wplat_record_exec *record =
		batch_add(batch, WPLAT_RECORD_EXEC, time, sizeof(*record) + path + args + cwd);
	char *tail = mempcpy(record + 1, program->path ?: "", path);

	memcpy(mempcpy(tail, program->args ?: "", args), program->cwd ?: "", cwd);
	record->header.flags = flags | (args < program->args_size ? WPLAT_EXEC_ARGS_CUT : 0);
	record->pid = record->tid = pid;
	record->path_bytes = path;
	record->args_bytes = args;
	record->cwd_bytes = cwd;
}

static void add_found(struct exec_watch *watch, u32 pid, const struct pending *pending,
		      struct proc_program program, byte_vec *batch)
{
	byte_vec expanded = {};

	inference_exec(watch->inference, pending->time, pid, pending->user, &program);
	if (response_files_expand_args(
		    &expanded, program.args, program.args_size,
		    (struct launch){ pending->time, program.cwd, pending->user })) {
		program.args = (char *)expanded.at;
		program.args_size = expanded.count;
	}
	add_exec(batch, pid, pending->time, &program, 0);
	vec_deinit(&expanded);
}

/* The name is checked last: if it still holds, all the rest was read from this program. */
static bool try_proc(struct exec_watch *watch, u32 pid, const struct pending *pending,
		     byte_vec *batch)
{
	auto_free char *expected = xformat("%s\n", pending->comm);
	struct proc_program program;
	bool found = proc_program_init(&program, pid, true) && program.args_size && program.comm &&
		     !strcmp(program.comm, expected);

	if (watch->no_args)
		program.args_size = 0;
	if (found)
		add_found(watch, pid, pending, program, batch);
	proc_program_deinit(&program);
	return found;
}

static void finish(struct exec_watch *watch, u32 pid, bool found, byte_vec *batch)
{
	auto_free struct pending *pending = map_get_pointer(&watch->waiting, pid);

	if (pending && !found)
		add_exec(batch, pid, pending->time, &(struct proc_program){ .path = pending->comm },
			 RECORD_EXEC_ARGS_MISSED);
	map_set(&watch->waiting, pid, 0);
}

void exec_watch_settle(struct exec_watch *watch, u32 pid, byte_vec *batch)
{
	finish(watch, pid, false, batch);
}

void exec_watch_add(struct exec_watch *watch, u32 pid, u64 time, const char *comm, u32 user,
		    byte_vec *batch)
{
	struct pending *pending = xnew(struct pending);

	exec_watch_settle(watch, pid, batch);
	pending->time = time;
	pending->user = user;
	memcpy(pending->comm, comm, strnlen(comm, sizeof(pending->comm) - 1));
	map_set_pointer(&watch->waiting, pid, pending);
	if (!watch->live)
		exec_watch_settle(watch, pid, batch);
}

void exec_watch_poll(struct exec_watch *watch, byte_vec *batch)
{
	u32_vec pids = {};

	map_for_each(slot, &watch->waiting)
		*vec_push(&pids) = slot->key;
	vec_for_each(pid, &pids) {
		const struct pending *pending = map_get_pointer(&watch->waiting, *pid);
		bool found = try_proc(watch, *pid, pending, batch);

		if (found || clock_now() - pending->time > NS_PER_S / 2)
			finish(watch, *pid, found, batch);
	}
	vec_deinit(&pids);
}

void exec_watch_deinit(struct exec_watch *watch)
{
	map_for_each(slot, &watch->waiting)
		free(map_slot_pointer(slot));
	map_deinit(&watch->waiting);
}
