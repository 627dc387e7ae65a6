// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "thread.h"

static size_t entry_bytes(bool causes)
{
	return sizeof(struct wplat_thread) + (causes ? sizeof(struct wplat_cause) : 0);
}

size_t wplat_threads_bytes(u32 capacity, bool causes, size_t extra)
{
	return capacity * sizeof(struct hlist_nulls_head) +
	       wplat_pool_bytes(capacity, entry_bytes(causes) + extra, WPLAT_POOLS_CAN_GROW);
}

/* Each entry is followed by @extra bytes, for wplat_thread_extra(). */
int wplat_threads_init(struct wplat_threads *threads, u32 capacity, bool causes, size_t extra,
		       raw_spinlock_t *lock)
{
	struct hlist_nulls_head *buckets =
		kvmalloc_array(capacity, sizeof(*buckets), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!buckets)
		return -ENOMEM;
	for (unsigned long i = 0; i < capacity; i++)
		INIT_HLIST_NULLS_HEAD(&buckets[i], i);
	threads->buckets = buckets;
	threads->nr_buckets = capacity;
	threads->extra_offset = entry_bytes(causes);
	threads->lock = lock;
	init_llist_head(&threads->dead);
	return wplat_pool_init(&threads->pool, capacity, threads->extra_offset + extra,
			       WPLAT_POOLS_CAN_GROW);
}

void wplat_threads_deinit(struct wplat_threads *threads)
{
	wplat_pool_deinit(&threads->pool);
	kvfree(threads->buckets);
	threads->buckets = NULL;
}

static void remove_entry(struct wplat_threads *threads, struct wplat_thread *thread)
{
	lockdep_assert_held(threads->lock);
	hlist_nulls_del_rcu(&thread->node);
	wplat_pool_put(&threads->pool, thread);
}

static void reap_one(struct wplat_threads *threads)
{
	struct llist_node *dead = llist_del_first(&threads->dead);

	if (dead)
		remove_entry(threads, llist_entry(dead, struct wplat_thread, dead));
}

/* Removes the entries that no birth has reused. It may sleep. */
void wplat_threads_reap(struct wplat_threads *threads)
{
	for (u32 left = wplat_pool_used(&threads->pool); left && !llist_empty(&threads->dead);
	     left--) {
		raw_spin_lock_irq(threads->lock);
		reap_one(threads);
		raw_spin_unlock_irq(threads->lock);
		cond_resched();
	}
}

/* Finds or makes the entry. NULL if the table is full or the task is past its last switch. */
struct wplat_thread *wplat_thread_find_or_add(struct wplat_threads *threads,
					      struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(threads, task);

	lockdep_assert_held(threads->lock);
	if (thread)
		return thread;
	reap_one(threads);
	thread = wplat_pool_get(&threads->pool);
	if (!thread)
		return NULL;
	thread->accounts = NULL;
	thread->cgroup = NULL;
	thread->offcpu = (struct wplat_offcpu_state){};
	thread->python = (struct wplat_interpreter_match){};
	thread->follow = WPLAT_FOLLOW_NONE;
	thread->outside = false;
	WRITE_ONCE(thread->clocked, false);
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
	if (!wplat_task_is_dead(task))
		return thread;
	if (wplat_thread_disown(threads, task))
		remove_entry(threads, thread);
	return NULL;
}

/*
 * @task is dead, and no search finds its entry from now on. Returns that to one caller only: the
 * last switch can meet a CPU that has just made the entry, and is taking it back.
 */
struct wplat_thread *wplat_thread_disown(struct wplat_threads *threads, struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(threads, task);

	return thread && cmpxchg(&thread->task, task, NULL) == task ? thread : NULL;
}

/* The caller has disowned it, and has seen to its accounts. */
void wplat_thread_retire(struct wplat_threads *threads, struct wplat_thread *thread)
{
	llist_add(&thread->dead, &threads->dead);
}
