// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/census.h"
#include "util/file.h"
#include "util/proc.h"

void census_init(struct census *census, bool live)
{
	*census = (struct census){ .live = live };
	interner_add_text(&census->cgroups, "[unknown]");
}

void census_deinit(struct census *census)
{
	map_for_each(slot, &census->threads)
		free(map_slot_pointer(slot));
	map_for_each(slot, &census->processes)
		free(map_slot_pointer(slot));
	map_deinit(&census->threads);
	map_deinit(&census->processes);
	interner_deinit(&census->cgroups);
}

struct process *census_process(struct census *census, u32 pid)
{
	struct process *process = map_get_pointer(&census->processes, pid);

	if (!process) {
		process = xnew(struct process);
		process->pid = pid;
		map_set_pointer(&census->processes, pid, process);
	}
	return process;
}

/* Returns whether the thread is still there. A zombie's cgroup reads as the root. */
static bool look_up(struct census *census, struct thread *thread, struct proc_status *status)
{
	auto_free char *cgroup = census->live ? proc_read_cgroup(thread->tid) : NULL;

	if (!census->live || !proc_read_status(thread->tid, status) ||
	    status->tgid != thread->process->pid)
		return false;
	thread->uid = status->uid;
	if (cgroup && status->state != 'Z' && !thread->exited)
		thread->cgroup = interner_add_text(&census->cgroups, cgroup);
	return true;
}

bool census_refresh(struct census *census, struct thread *thread)
{
	u32 cgroup = thread->cgroup, uid = thread->uid;
	struct proc_status status;

	return look_up(census, thread, &status) && (cgroup != thread->cgroup || uid != thread->uid);
}

struct thread *census_thread(struct census *census, u32 pid, u32 tid, const struct thread *model)
{
	struct thread *thread = map_get_pointer(&census->threads, tid);
	const struct thread *like;
	struct proc_status status;

	if (thread)
		return thread;
	thread = xnew(struct thread);
	*thread = (struct thread){
		.tid = tid, .process = census_process(census, pid), .comm = "[unknown]", .uid = ~0U
	};
	like = model ?: LIST_FIRST(&thread->process->threads);
	if (like) {
		memcpy(thread->comm, like->comm, sizeof(thread->comm));
		thread->cgroup = like->cgroup;
		thread->uid = like->uid;
	}
	if (!model && look_up(census, thread, &status))
		memcpy(thread->comm, status.comm, sizeof(thread->comm));
	LIST_INSERT_HEAD(&thread->process->threads, thread, siblings);
	thread->process->nr_live++;
	map_set_pointer(&census->threads, tid, thread);
	return thread;
}

void census_remove(struct census *census, struct thread *thread)
{
	struct process *process = thread->process;

	LIST_REMOVE(thread, siblings);
	process->nr_live -= !thread->exited;
	map_set(&census->threads, thread->tid, 0);
	free(thread);
	if (LIST_EMPTY(&process->threads)) {
		map_set(&census->processes, process->pid, 0);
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

void census_follow(struct census *census, const u32_vec *pids)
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
			census_process(census, *pid)->followed = true;
	map_deinit(&parents);
	map_deinit(&named);
	vec_deinit(&all);
}
