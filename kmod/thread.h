/* SPDX-License-Identifier: GPL-2.0-only */
/* The table from a task to its open accounts. */
#ifndef WPLAT_KMOD_THREAD_H
#define WPLAT_KMOD_THREAD_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/rculist_nulls.h>

#include "account.h"
#include "interpreter.h"
#include "waker.h"

enum wplat_follow {
	WPLAT_FOLLOW_NONE,
	WPLAT_FOLLOW_THREAD,
	WPLAT_FOLLOW_TREE, /* and all that it starts */
};

/*
 * An entry holds no reference to its task: it is removed at the task's last switch. Entries are
 * reused at once, so a search without the lock can be carried into another chain, which the nulls
 * marker reveals. Finding one is safe for the task itself and for the CPU that is switching to it,
 * since the last switch cannot happen meanwhile. All writes are under the recording's lock.
 */
struct wplat_thread {
	struct hlist_nulls_node node;
	struct task_struct *task;
	struct wplat_account *accounts;
	u64 cgroup_id; /* that ->accounts were opened in; 0 forces new ones */
	struct wplat_offcpu_state offcpu;
	u8 follow;
	bool outside; /* its latest move left it in no scope */
	bool clocked; /* span.c has started its clock; not under the lock */
	char comm[WPLAT_COMM_LEN];
	struct wplat_interpreter_match python;
	struct wplat_cause cause[]; /* one, if the table was made with causes */
};

struct wplat_threads {
	/* Fixed, and read by every search. */
	struct hlist_nulls_head *buckets;
	unsigned long nr_buckets;
	size_t extra_offset;
	raw_spinlock_t *lock; /* the recording's */

	struct wplat_pool pool ____cacheline_aligned;
};

size_t wplat_threads_bytes(u32 capacity, bool causes, size_t extra);
int wplat_threads_init(struct wplat_threads *threads, u32 capacity, bool causes, size_t extra,
		       raw_spinlock_t *lock);
void wplat_threads_deinit(struct wplat_threads *threads);
struct wplat_thread *wplat_thread_find_or_add(struct wplat_threads *threads,
					      struct task_struct *task);
void wplat_thread_remove(struct wplat_threads *threads, struct wplat_thread *thread);

static inline bool wplat_task_is_dead(const struct task_struct *task)
{
	return wplat_compat_task_state(task) == TASK_DEAD;
}

static inline void *wplat_thread_extra(const struct wplat_threads *threads,
				       struct wplat_thread *thread)
{
	return (void *)thread + threads->extra_offset;
}

static inline unsigned long wplat_thread_bucket(const struct wplat_threads *threads,
						const struct task_struct *task)
{
	return hash_32((unsigned long)task, 32) * threads->nr_buckets >> 32;
}

static __always_inline struct wplat_thread *wplat_thread_find(const struct wplat_threads *threads,
							      const struct task_struct *task)
{
	unsigned long bucket = wplat_thread_bucket(threads, task);
	struct hlist_nulls_node *node;
	struct wplat_thread *thread;

	do {
		hlist_nulls_for_each_entry_rcu(thread, node, &threads->buckets[bucket], node) {
			/* Pairs with wplat_thread_find_or_add(). */
			if (likely(smp_load_acquire(&thread->task) == task))
				return thread;
		}
	} while (get_nulls_value(node) != bucket);
	return NULL;
}

#endif
