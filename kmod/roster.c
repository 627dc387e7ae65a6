// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>

#include "recording.h"

/* The user is not asked about, since it can change with no tracepoint. */
static void list_if_wanted(struct wplat_recording *rec, struct task_struct *task)
{
	const struct wplat_target *target = &rec->target;

	if (wplat_roster_has(&rec->roster, task) || task_tgid(task) == target->recorder)
		return;
	if (wplat_target_spans(target, task_dfl_cgroup(task)) ||
	    wplat_thread_find(&rec->threads, task))
		set_bit(task->tgid, rec->roster.listed);
}

void wplat_roster_review(struct wplat_recording *rec, struct task_struct *task)
{
	/*
	 * Pairs with itself. When wplat_roster_welcome() clears a bit as the task is moved or
	 * followed, either it sees that change, or the changer sees that the bit is clear.
	 */
	smp_mb();
	rcu_read_lock();
	list_if_wanted(rec, task);
	rcu_read_unlock();
}

void wplat_roster_welcome(struct wplat_recording *rec, struct task_struct *task)
{
	if (thread_group_leader(task) && wplat_roster_has(&rec->roster, task))
		clear_bit(task->tgid, rec->roster.listed);
	wplat_roster_review(rec, task);
}

void wplat_roster_fill(struct wplat_recording *rec)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task)
		wplat_roster_review(rec, task);
	rcu_read_unlock();
}
