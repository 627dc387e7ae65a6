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
	return wplat_pool_init(&threads->pool, capacity, threads->extra_offset + extra,
			       WPLAT_POOLS_CAN_GROW);
}

void wplat_threads_deinit(struct wplat_threads *threads)
{
	wplat_pool_deinit(&threads->pool);
	kvfree(threads->buckets);
	threads->buckets = NULL;
}

/* Finds or makes the entry. NULL if the table is full or the task is past its last switch. */
struct wplat_thread *wplat_thread_find_or_add(struct wplat_threads *threads,
					      struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(threads, task);

	lockdep_assert_held(threads->lock);
	if (thread)
		return thread;
	thread = wplat_pool_get(&threads->pool);
	if (!thread)
		return NULL;
	thread->accounts = NULL;
	thread->cgroup_id = 0;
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
	wplat_thread_remove(threads, thread);
	return NULL;
}

/* The caller has seen to its accounts. */
void wplat_thread_remove(struct wplat_threads *threads, struct wplat_thread *thread)
{
	lockdep_assert_held(threads->lock);
	hlist_nulls_del_rcu(&thread->node);
	WRITE_ONCE(thread->task, NULL);
	wplat_pool_put(&threads->pool, thread);
}
