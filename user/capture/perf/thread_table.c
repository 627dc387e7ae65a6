// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/perf/thread_table.h"
#include "util/file.h"
#include "util/proc.h"

void thread_table_init(struct thread_table *table, bool live)
{
	*table = (struct thread_table){ .live = live };
	interner_add_text(&table->cgroups, "[unknown]");
}

void thread_table_deinit(struct thread_table *table)
{
	map_for_each(slot, &table->threads) {
		struct thread *thread = map_slot_pointer(slot);

		free(thread->spans);
		free(thread);
	}
	map_for_each(slot, &table->processes)
		free(map_slot_pointer(slot));
	map_deinit(&table->threads);
	map_deinit(&table->processes);
	interner_deinit(&table->cgroups);
}

struct process *thread_table_get_process(struct thread_table *table, u32 pid)
{
	struct process *process = map_get_pointer(&table->processes, pid);

	if (!process) {
		process = xnew(struct process);
		process->pid = pid;
		map_set_pointer(&table->processes, pid, process);
	}
	return process;
}

/* Returns whether the thread is still there. A zombie's cgroup reads as the root. */
static bool look_up(struct thread_table *table, struct thread *thread, struct proc_status *status)
{
	auto_free char *cgroup = table->live ? proc_read_cgroup(thread->tid) : NULL;

	if (!table->live || !proc_read_status(thread->tid, status) ||
	    status->tgid != thread->process->pid)
		return false;
	thread->uid = status->uid;
	if (cgroup && status->state != 'Z' && !thread->exited)
		thread->cgroup = interner_add_text(&table->cgroups, cgroup);
	return true;
}

bool thread_table_refresh(struct thread_table *table, struct thread *thread)
{
	u32 cgroup = thread->cgroup, uid = thread->uid;
	struct proc_status status;

	return look_up(table, thread, &status) && (cgroup != thread->cgroup || uid != thread->uid);
}

bool thread_table_refresh_name(struct thread_table *table, struct thread *thread)
{
	struct thread before = *thread;
	struct proc_status status;

	if (!look_up(table, thread, &status))
		return false;
	memcpy(thread->comm, status.comm, sizeof(thread->comm));
	return before.cgroup != thread->cgroup || before.uid != thread->uid ||
	       strcmp(before.comm, thread->comm) != 0;
}

struct thread *thread_table_get(struct thread_table *table, u32 pid, u32 tid,
				const struct thread *model)
{
	struct thread *thread = map_get_pointer(&table->threads, tid);
	const struct thread *like;
	struct proc_status status;

	if (thread)
		return thread;
	thread = xnew(struct thread);
	*thread = (struct thread){ .tid = tid,
				   .process = thread_table_get_process(table, pid),
				   .comm = "[unknown]",
				   .uid = ~0U };
	like = model ?: LIST_FIRST(&thread->process->threads);
	if (like) {
		memcpy(thread->comm, like->comm, sizeof(thread->comm));
		thread->cgroup = like->cgroup;
		thread->uid = like->uid;
	}
	if (!model && look_up(table, thread, &status)) {
		/* Its fork record may have been lost. */
		const struct process *parent = map_get_pointer(&table->processes, status.parent);

		thread->process->followed |= parent && parent->followed && pid != (u32)getpid();
		memcpy(thread->comm, status.comm, sizeof(thread->comm));
	}
	LIST_INSERT_HEAD(&thread->process->threads, thread, siblings);
	thread->process->nr_live++;
	map_set_pointer(&table->threads, tid, thread);
	return thread;
}

void thread_table_remove(struct thread_table *table, struct thread *thread)
{
	struct process *process = thread->process;

	LIST_REMOVE(thread, siblings);
	process->nr_live -= !thread->exited;
	map_set(&table->threads, thread->tid, 0);
	free(thread);
	if (LIST_EMPTY(&process->threads)) {
		map_set(&table->processes, process->pid, 0);
		free(process);
	}
}

/* What the recorder itself started is not a descendant, unless it is named. */
static bool descends(const struct map *parents, const struct map *named, u32 pid)
{
	for (size_t steps = parents->count; steps && pid && pid != (u32)getpid(); steps--) {
		if (map_get(named, pid))
			return true;
		pid = map_get(parents, pid);
	}
	return false;
}

void thread_table_follow(struct thread_table *table, const u32_vec *pids)
{
	struct map parents = {}, named = {};
	struct proc_status status;
	u32_vec all = {};

	vec_for_each(pid, pids)
		map_set(&named, *pid, 1);
	dir_list_numbers("/proc", &all);
	vec_for_each(pid, &all)
		if (proc_read_status(*pid, &status))
			map_set(&parents, *pid, status.parent);
	map_set(&parents, 0, 1);
	vec_for_each(pid, &all)
		if (descends(&parents, &named, *pid))
			thread_table_get_process(table, *pid)->followed = true;
	map_deinit(&parents);
	map_deinit(&named);
	vec_deinit(&all);
}
