/* SPDX-License-Identifier: GPL-2.0-only */
/* Which threads a recording counts. */
#ifndef WPLAT_KMOD_TARGET_H
#define WPLAT_KMOD_TARGET_H

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <wplat/uapi.h>

/* Fixed from CONFIGURE on. It holds a reference to each cgroup and pid. */
struct wplat_target {
	const struct pid *recorder; /* the recording holds it; its number may be reused */
	bool machine;
	bool follows; /* tasks were named, so membership is also in the thread table */
	kuid_t uid;   /* invalid for any user */
	unsigned int nr_cgroups;
	struct cgroup *cgroups[WPLAT_MAX_CGROUPS];
	enum wplat_split split;
	unsigned int split_depth; /* 0 for no limit */
	struct cpumask cpus;
	struct pid **pids; /* the processes, then the single threads */
	unsigned int nr_processes;
	unsigned int nr_pids;
};

void wplat_target_deinit(struct wplat_target *target);
unsigned int wplat_target_nesting(const struct wplat_target *target);
struct cgroup *wplat_target_split_cgroup(const struct wplat_target *target, struct cgroup *cgroup);

/* The functions below need interrupts off, which keeps the task's cgroup and credentials alive. */
static inline struct cgroup *wplat_task_cgroup(struct task_struct *task)
{
	return rcu_dereference_sched(task->cgroups)->dfl_cgrp;
}

/* Whether the target takes in the threads of @cgroup, named or not. */
static inline bool wplat_target_spans(const struct wplat_target *target, struct cgroup *cgroup)
{
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		if (cgroup_is_descendant(cgroup, target->cgroups[i]))
			return true;
	return target->machine;
}

/* Whether @task is left out whatever else is true of it. */
static inline bool wplat_target_excludes(const struct wplat_target *target,
					 struct task_struct *task)
{
	return !task->pid || task_tgid(task) == target->recorder ||
	       (uid_valid(target->uid) &&
		!uid_eq(rcu_dereference_sched(task->real_cred)->uid, target->uid));
}

#endif
