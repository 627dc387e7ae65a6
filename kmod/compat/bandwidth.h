/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether cpu.max holds a task back. Run queues are private to the scheduler; entities are not. */
#ifndef WPLAT_COMPAT_BANDWIDTH_H
#define WPLAT_COMPAT_BANDWIDTH_H

#include <linux/cgroup.h>
#include <linux/sched.h>

#include "features.h"

#ifdef CONFIG_CFS_BANDWIDTH

/* The task's cgroup for the cpu controller, of either version. Needs interrupts off. */
static inline struct cgroup *wplat_compat_own_cpu_cgroup(struct task_struct *task)
{
	return rcu_dereference_sched(task->cgroups)->subsys[cpu_cgrp_id]->cgroup;
}

/* That cgroup's ancestor at @level, or NULL. */
static inline struct cgroup *wplat_compat_cpu_cgroup(struct task_struct *task, int level)
{
	return cgroup_ancestor(wplat_compat_own_cpu_cgroup(task), level);
}

/* NULL if none is throttled. Needs the lock of the task's run queue. */
static inline struct cgroup *wplat_compat_throttled_cgroup(struct task_struct *task)
{
#ifdef WPLAT_HAVE_TASK_THROTTLED
	/* Each task is taken off the queue by itself, as it returns to user space. */
	return task->throttled ? wplat_compat_own_cpu_cgroup(task) : NULL;
#else
	/* A throttled group is off its parent's queue, although it has something to run. */
	for (struct sched_entity *group = task->se.parent; group; group = group->parent)
		if (!group->on_rq && (task->se.on_rq || group->runnable_weight))
			return wplat_compat_cpu_cgroup(task, group->depth + 1);
	return NULL;
#endif
}

#else

static inline struct cgroup *wplat_compat_cpu_cgroup(struct task_struct *task, int level)
{
	return NULL;
}

static inline struct cgroup *wplat_compat_throttled_cgroup(struct task_struct *task)
{
	return NULL;
}

#endif

#endif
