// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/scope_filter.h"
#include "util/proc.h"

#define MAX_ANCESTORS 64

static bool is_named(const struct target *target, u32 pid)
{
	vec_for_each(named, &target->pids)
		if (*named == pid)
			return true;
	return pid == (u32)target->command;
}

static bool descends(struct scope_filter *filter, u32 pid)
{
	struct proc_status status = { .parent = pid };
	u64 known = 0;

	if (!filter->target->command && !filter->target->pids.count)
		return false;
	for (int i = 0; !known && i < MAX_ANCESTORS && status.parent; i++) {
		known = is_named(filter->target, status.parent) ?
				1 + true :
				map_get(&filter->descends, status.parent);
		if (!known && !proc_read_status(status.parent, &status))
			break;
	}
	map_set(&filter->descends, pid, known ?: 1 + false);
	return known == 1 + true;
}

static bool has_named_thread(const struct target *target, u32 pid)
{
	vec_for_each(tid, &target->tids) {
		auto_free char *path = xformat("/proc/%u/task/%u", pid, *tid);

		if (!access(path, F_OK))
			return true;
	}
	return false;
}

static bool is_in_cgroups(const struct target *target, const char *name)
{
	vec_for_each(cgroup, &target->cgroups)
		if (cgroup_contains(cgroup, name))
			return true;
	return false;
}

/* Whether the answer needs what /proc says of the process, and so needs it to be there. */
static bool asks_proc(const struct target *target)
{
	return target->by_user || target->cgroups.count;
}

/* Nothing is known of one whose fork was not seen. Its files can still be opened for a sample. */
static bool guess_gone(const struct scope_filter *filter, u32 pid)
{
	return map_get(&filter->latest, pid) == 1 + true;
}

static bool guess(struct scope_filter *filter, u32 pid)
{
	const struct target *target = filter->target;
	auto_free char *cgroup = NULL;
	struct proc_status status;

	if (target->by_user && !proc_read_status(pid, &status))
		return guess_gone(filter, pid);
	if (target->by_user && status.uid != target->uid)
		return false;
	if (!target->command && !target->pids.count && !target->tids.count &&
	    !target->cgroups.count)
		return true;
	if (descends(filter, pid) || has_named_thread(target, pid))
		return true;
	if (!target->cgroups.count)
		return false;
	cgroup = proc_read_cgroup(pid);
	return cgroup ? is_in_cgroups(target, cgroup) : guess_gone(filter, pid);
}

bool scope_filter_has(struct scope_filter *filter, u32 pid)
{
	if (!filter->target)
		return true;
	if (!map_get(&filter->answers, pid)) {
		u64 answer = 1 + guess(filter, pid);

		map_set(&filter->answers, pid, answer);
		map_set(&filter->latest, pid, answer);
	}
	return map_get(&filter->answers, pid) - 1;
}

void scope_filter_fork(struct scope_filter *filter, u32 pid, u32 parent_pid)
{
	if (filter->target)
		map_set(&filter->descends, pid, 1 + descends(filter, parent_pid));
	if (filter->target && asks_proc(filter->target))
		map_set(&filter->latest, pid, 1 + guess(filter, parent_pid));
	map_set(&filter->answers, pid, 0);
}

void scope_filter_exec(struct scope_filter *filter, u32 pid)
{
	map_set(&filter->answers, pid, 0);
}

void scope_filter_exit(struct scope_filter *filter, u32 pid)
{
	map_set(&filter->descends, pid, 0);
	map_set(&filter->latest, pid, 0);
}

void scope_filter_sweep(struct scope_filter *filter)
{
	map_clear(&filter->answers);
}

void scope_filter_deinit(struct scope_filter *filter)
{
	map_deinit(&filter->descends);
	map_deinit(&filter->answers);
	map_deinit(&filter->latest);
}
