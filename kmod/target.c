// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "recording.h"

void wplat_target_deinit(struct wplat_target *target)
{
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		cgroup_put(target->cgroups[i]);
	for (unsigned int i = 0; i < target->nr_pids; i++)
		put_pid(target->pids[i]);
	kfree(target->pids);
	memset(target, 0, sizeof(*target));
}

/* The most scopes that one thread can be in. */
unsigned int wplat_target_nesting(const struct wplat_target *target)
{
	unsigned int most = 1;

	for (unsigned int i = 0; !target->split && i < target->nr_cgroups; i++) {
		unsigned int around = 0;

		for (unsigned int j = 0; j < target->nr_cgroups; j++)
			around += cgroup_is_descendant(target->cgroups[i], target->cgroups[j]);
		most = max(most, around);
	}
	return most;
}

/* Under WPLAT_SPLIT_CGROUP, the cgroup whose scope the threads of @cgroup count in. */
struct cgroup *wplat_target_split_cgroup(const struct wplat_target *target, struct cgroup *cgroup)
{
	unsigned int base = 0;

	if (!target->split_depth)
		return cgroup;
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		if (cgroup_is_descendant(cgroup, target->cgroups[i]))
			base = max_t(unsigned int, base, target->cgroups[i]->level);
	return cgroup_ancestor(cgroup, min_t(u64, cgroup->level, (u64)base + target->split_depth));
}

/* What the recorder itself started is not a descendant, unless it is named. */
static bool descends_from_named(const struct wplat_target *target, struct task_struct *task)
{
	for (; task->pid && task_tgid(task) != target->recorder;
	     task = rcu_dereference(task->real_parent))
		for (unsigned int i = 0; i < target->nr_processes; i++)
			if (task_tgid(task) == target->pids[i])
				return true;
	return false;
}

/*
 * Follows the named tasks as they are now. The fork probe is already live, and a task joins the
 * tail of its list before that probe sees it: a child whose parent was not yet followed at the
 * fork is therefore still ahead of this walk.
 */
int wplat_target_attach(struct wplat_recording *rec)
{
	const struct wplat_target *target = &rec->target;
	struct task_struct *process, *task;
	bool all = true;

	if (!target->follows)
		return 0;
	rcu_read_lock();
	for_each_process(process) {
		if (!descends_from_named(target, process))
			continue;
		for_each_thread(process, task)
			all &= wplat_thread_follow(rec, task, WPLAT_FOLLOW_TREE);
	}
	for (unsigned int i = target->nr_processes; i < target->nr_pids; i++) {
		task = pid_task(target->pids[i], PIDTYPE_PID);
		if (task)
			all &= wplat_thread_follow(rec, task, WPLAT_FOLLOW_THREAD);
	}
	rcu_read_unlock();
	return all ? 0 : -ENOSPC;
}
