// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>

#include "membership.h"
#include "recording.h"

/* The user is not asked about, since it can change with no tracepoint. */
static void add_to_filter_if_wanted(struct wplat_recording *rec, struct task_struct *task)
{
	const struct wplat_target *target = &rec->target;

	if (wplat_tgid_filter_has(&rec->tgid_filter, task) || task_tgid(task) == target->recorder)
		return;
	if (wplat_target_spans(target, task_dfl_cgroup(task)) ||
	    wplat_thread_find(&rec->threads, task))
		wplat_tgid_filter_add(&rec->tgid_filter, task);
}

void wplat_membership_update_filter(struct wplat_recording *rec, struct task_struct *task)
{
	/*
	 * Pairs with itself. When wplat_membership_new_task() clears a bit as the task is moved
	 * or followed, either it sees that change, or the changer sees that the bit is clear.
	 */
	smp_mb();
	rcu_read_lock();
	add_to_filter_if_wanted(rec, task);
	rcu_read_unlock();
}

void wplat_membership_new_task(struct wplat_recording *rec, struct task_struct *task)
{
	if (thread_group_leader(task) && wplat_tgid_filter_has(&rec->tgid_filter, task))
		wplat_tgid_filter_remove(&rec->tgid_filter, task);
	wplat_membership_update_filter(rec, task);
}

void wplat_membership_fill_filter(struct wplat_recording *rec)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task)
		wplat_membership_update_filter(rec, task);
	rcu_read_unlock();
}

/* Returns false if the table is full. */
static bool follow(struct wplat_recording *rec, struct task_struct *task, enum wplat_follow how)
{
	struct wplat_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&rec->lock, flags);
	thread = wplat_thread_find_or_add(&rec->threads, task);
	if (thread && thread->follow < how)
		WRITE_ONCE(thread->follow, how);
	raw_spin_unlock_irqrestore(&rec->lock, flags);
	/* Its barrier also pairs with wplat_membership_inherit(). */
	wplat_membership_update_filter(rec, task);
	return thread || wplat_task_is_dead(task);
}

static enum wplat_follow followed(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread;

	if (!rec->target.follows)
		return WPLAT_FOLLOW_NONE;
	thread = wplat_thread_find(&rec->threads, task);
	return thread ? READ_ONCE(thread->follow) : WPLAT_FOLLOW_NONE;
}

/* The current task has made @child. Returns false if it should be followed and cannot be. */
bool wplat_membership_inherit(struct wplat_recording *rec, struct task_struct *child)
{
	/*
	 * Pairs with follow(): either we see that the parent is followed, or the walk
	 * in wplat_membership_follow_named() goes on to find the child in its list.
	 */
	smp_mb();
	return followed(rec, current) != WPLAT_FOLLOW_TREE || follow(rec, child, WPLAT_FOLLOW_TREE);
}

/* Needs interrupts off. */
bool wplat_membership_has(struct wplat_recording *rec, struct task_struct *task)
{
	return !wplat_target_excludes(&rec->target, task) &&
	       (wplat_target_spans(&rec->target, wplat_task_cgroup(task)) || followed(rec, task));
}

/*
 * @task has changed cgroup. Returns whether its CPU must look at it again, which is when it may
 * have been in a scope or is in one now. Needs interrupts off. A CPU that opens accounts reads the
 * cgroup under the lock, so either it sees the move, or we see the entry that it made.
 */
bool wplat_membership_move(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread;
	bool was_inside, inside;

	if (!wplat_tgid_filter_has(&rec->tgid_filter, task))
		return false;
	if (wplat_thread_find(&rec->threads, task))
		wplat_recording_top_up(rec, GFP_ATOMIC);
	else
		wplat_recording_expect_thread(rec);
	raw_spin_lock(&rec->lock);
	inside = wplat_target_spans(&rec->target, wplat_task_cgroup(task)) || followed(rec, task);
	thread = wplat_thread_find(&rec->threads, task);
	/* A thread that found the table full is counted with no entry. */
	was_inside = thread ? !thread->outside : rec->threads.pool.ran_out;
	if (thread) {
		thread->outside = !inside;
		/* The cgroup that it has left may be freed, and another come to have its address. */
		if (thread->cgroup != wplat_task_cgroup(task))
			WRITE_ONCE(thread->cgroup, NULL);
	}
	raw_spin_unlock(&rec->lock);
	/* Another user's thread may yet change user, and a checkpoint checks only known ones. */
	if (wplat_target_excludes(&rec->target, task))
		return inside && !rec->target.machine;
	return was_inside || inside;
}

/*
 * The tracepoint comes before task->comm changes, so the entry keeps the name. The task gets new
 * accounts when a CPU next looks at it. Needs interrupts off; returns whether it is a member.
 */
bool wplat_membership_rename(struct wplat_recording *rec, struct task_struct *task,
			     const char *comm)
{
	bool member = wplat_membership_has(rec, task);
	struct wplat_thread *thread;

	if (!member && !wplat_thread_find(&rec->threads, task))
		return false;
	wplat_recording_top_up(rec, GFP_ATOMIC);
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_find_or_add(&rec->threads, task);
	if (thread) {
		strscpy_pad(thread->comm, comm, sizeof(thread->comm));
		WRITE_ONCE(thread->cgroup, NULL);
	}
	raw_spin_unlock(&rec->lock);
	return member;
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

static bool has_named_thread(const struct wplat_target *target, struct task_struct *process)
{
	for (unsigned int i = target->nr_processes; i < target->nr_pids; i++) {
		struct task_struct *task = pid_task(target->pids[i], PIDTYPE_PID);

		if (task && same_thread_group(task, process))
			return true;
	}
	return false;
}

/* As the tgid filter says of @task, or will say once START has filled it. Needs RCU. */
bool wplat_membership_may_have_process(struct wplat_recording *rec, struct task_struct *task)
{
	const struct wplat_target *target = &rec->target;
	struct task_struct *thread;

	if (wplat_recording_state(rec) >= WPLAT_STATE_RUNNING)
		return wplat_tgid_filter_has(&rec->tgid_filter, task);
	if (!pid_alive(task) || task_tgid(task) == target->recorder)
		return false;
	for_each_thread(task, thread)
		if (wplat_target_spans(target, task_dfl_cgroup(thread)))
			return true;
	return descends_from_named(target, task) || has_named_thread(target, task);
}

/*
 * Follows the named tasks as they are now. The fork probe is already live, and a task joins the
 * tail of its list before that probe sees it: a child whose parent was not yet followed at the
 * fork is therefore still ahead of this walk.
 */
int wplat_membership_follow_named(struct wplat_recording *rec)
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
			all &= follow(rec, task, WPLAT_FOLLOW_TREE);
	}
	for (unsigned int i = target->nr_processes; i < target->nr_pids; i++) {
		task = pid_task(target->pids[i], PIDTYPE_PID);
		if (task)
			all &= follow(rec, task, WPLAT_FOLLOW_THREAD);
	}
	rcu_read_unlock();
	return all ? 0 : -ENOSPC;
}
