// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "recording.h"

size_t wplat_threads_bytes(u32 capacity)
{
	return capacity * sizeof(struct hlist_nulls_head) +
	       wplat_pool_bytes(capacity, sizeof(struct wplat_thread));
}

int wplat_threads_init(struct wplat_threads *threads, u32 capacity)
{
	threads->buckets = kvmalloc_array(capacity, sizeof(*threads->buckets),
					  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!threads->buckets)
		return -ENOMEM;
	for (unsigned long i = 0; i < capacity; i++)
		INIT_HLIST_NULLS_HEAD(&threads->buckets[i], i);
	return wplat_pool_init(&threads->pool, capacity, sizeof(struct wplat_thread));
}

void wplat_threads_deinit(struct wplat_threads *threads)
{
	wplat_pool_deinit(&threads->pool);
	kvfree(threads->buckets);
	threads->buckets = NULL;
}

static bool is_dead(const struct task_struct *task)
{
	return READ_ONCE(task->__state) == TASK_DEAD;
}

/* Finds or makes the entry. NULL if the table is full or the task is past its last switch. */
struct wplat_thread *wplat_thread_adopt(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_threads *threads = &rec->threads;
	struct wplat_thread *thread = wplat_thread_find(threads, task);

	lockdep_assert_held(&rec->lock);
	if (thread)
		return thread;
	thread = wplat_pool_get(&threads->pool);
	if (!thread)
		return NULL;
	thread->accounts = NULL;
	thread->cgroup_id = 0;
	thread->absence = (struct wplat_absence){};
	thread->follow = WPLAT_FOLLOW_NONE;
	memcpy(thread->comm, task->comm, WPLAT_COMM_LEN);
	/* Pairs with wplat_thread_find(), which can stray onto an entry that is being reused. */
	smp_store_release(&thread->task, task);
	hlist_nulls_add_head_rcu(&thread->node,
				 &threads->buckets[wplat_thread_bucket(threads, task)]);
	/*
	 * Pairs with the barrier in __schedule(), between TASK_DEAD and the last switch's search:
	 * either that search finds the entry, or we see the state.
	 */
	smp_mb();
	if (!is_dead(task))
		return thread;
	wplat_thread_remove(rec, thread);
	return NULL;
}

/* The caller has seen to its accounts. */
void wplat_thread_remove(struct wplat_recording *rec, struct wplat_thread *thread)
{
	lockdep_assert_held(&rec->lock);
	hlist_nulls_del_rcu(&thread->node);
	WRITE_ONCE(thread->task, NULL);
	wplat_pool_put(&rec->threads.pool, thread);
}

/* Returns false if the table is full. */
bool wplat_thread_follow(struct wplat_recording *rec, struct task_struct *task,
			 enum wplat_follow how)
{
	struct wplat_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&rec->lock, flags);
	thread = wplat_thread_adopt(rec, task);
	if (thread && thread->follow < how)
		WRITE_ONCE(thread->follow, how);
	raw_spin_unlock_irqrestore(&rec->lock, flags);
	/* Its barrier also pairs with wplat_thread_inherit(). */
	wplat_roster_review(rec, task);
	return thread || is_dead(task);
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
bool wplat_thread_inherit(struct wplat_recording *rec, struct task_struct *child)
{
	/*
	 * Pairs with wplat_thread_follow(): either we see that the parent is followed, or the walk
	 * in wplat_target_attach() goes on to find the child in its list.
	 */
	smp_mb();
	return followed(rec, current) != WPLAT_FOLLOW_TREE ||
	       wplat_thread_follow(rec, child, WPLAT_FOLLOW_TREE);
}

/* Needs interrupts off. */
bool wplat_thread_is_member(struct wplat_recording *rec, struct task_struct *task)
{
	return !wplat_target_excludes(&rec->target, task) &&
	       (wplat_target_spans(&rec->target, wplat_task_cgroup(task)) || followed(rec, task));
}

/*
 * The tracepoint comes before task->comm changes, so the entry keeps the name. The task gets new
 * accounts when a CPU next looks at it. Needs interrupts off; returns whether it is a member.
 */
bool wplat_thread_rename(struct wplat_recording *rec, struct task_struct *task, const char *comm)
{
	bool member = wplat_thread_is_member(rec, task);
	struct wplat_thread *thread;

	if (!member && !wplat_thread_find(&rec->threads, task))
		return false;
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_adopt(rec, task);
	if (thread) {
		strscpy_pad(thread->comm, comm, sizeof(thread->comm));
		WRITE_ONCE(thread->cgroup_id, 0);
	}
	raw_spin_unlock(&rec->lock);
	return member;
}
