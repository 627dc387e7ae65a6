/* SPDX-License-Identifier: GPL-2.0-only */
/* The table from a task to its open accounts. */
#ifndef WPLAT_KMOD_THREAD_H
#define WPLAT_KMOD_THREAD_H

#include <linux/hash.h>
#include <linux/llist.h>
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
 * An entry holds no reference to its task. The task's last switch disowns it, with no lock, and
 * leaves it on the list of the dead, from which a birth or a checkpoint removes it. Entries are then
 * reused at once, so a search without the lock can be carried into another chain, which the nulls
 * marker reveals. Finding one is safe for the task itself and for the CPU that is switching to it,
 * since the last switch cannot happen meanwhile. Other writes are under the recording's lock.
 */
struct wplat_thread {
	struct hlist_nulls_node node;
	struct task_struct *task; /* NULL once it is disowned */
	union {
		struct wplat_account *accounts;
		struct llist_node dead;
	};
	/* That ->accounts were opened in, or NULL if it needs new ones. It is only compared. */
	const struct cgroup *cgroup;
	struct wplat_offcpu_state offcpu;
	u8 follow;
	bool outside; /* its latest move left it in no scope */
	bool clocked; /* span.c has started its clock; not under the lock */
	char comm[WPLAT_COMM_LEN];
	struct wplat_interpreter_match python;
	struct wplat_cause cause[]; /* one, if the table was made with causes */
};

/* A wake-up and a switch use the first two of three 64-byte lines. */
static_assert(offsetofend(struct wplat_thread, offcpu) <= 2 * 64);
static_assert(WPLAT_POOL_SLOT(sizeof(struct wplat_thread)) <= L1_CACHE_ALIGN(3 * 64));

struct wplat_threads {
	/* Fixed, and read by every search. */
	struct hlist_nulls_head *buckets;
	unsigned long nr_buckets;
	size_t extra_offset;
	raw_spinlock_t *lock; /* the recording's */

	/* Written by births and deaths. */
	struct wplat_pool pool ____cacheline_aligned;
	struct llist_head dead; /* anyone may add; the lock is for taking */
};

static_assert(offsetof(struct wplat_threads, pool) == L1_CACHE_BYTES);
static_assert(sizeof(struct wplat_threads) == 2 * L1_CACHE_BYTES);

size_t wplat_threads_bytes(u32 capacity, bool causes, size_t extra);
int wplat_threads_init(struct wplat_threads *threads, u32 capacity, bool causes, size_t extra,
		       raw_spinlock_t *lock);
void wplat_threads_deinit(struct wplat_threads *threads);
struct wplat_thread *wplat_thread_find_or_add(struct wplat_threads *threads,
					      struct task_struct *task);
struct wplat_thread *wplat_thread_disown(struct wplat_threads *threads, struct task_struct *task);
void wplat_thread_retire(struct wplat_threads *threads, struct wplat_thread *thread);
void wplat_threads_reap(struct wplat_threads *threads);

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

/* One walk along a chain. If it returns false, *@end is the marker that it came to. */
static __always_inline bool wplat_thread_walk(const struct wplat_threads *threads,
					      const struct task_struct *task,
					      struct wplat_thread **found, unsigned long *end)
{
	struct hlist_nulls_head *head = &threads->buckets[wplat_thread_bucket(threads, task)];
	struct hlist_nulls_node *node;

	hlist_nulls_for_each_entry_rcu((*found), node, head, node) {
		/* Pairs with wplat_thread_find_or_add(). */
		if (likely(smp_load_acquire(&(*found)->task) == task))
			return true;
	}
	*end = get_nulls_value(node);
	return false;
}

/* For a fast path: it can miss an entry, when another in its chain is being reused. */
static __always_inline bool wplat_thread_try_find(const struct wplat_threads *threads,
						  const struct task_struct *task,
						  struct wplat_thread **found)
{
	unsigned long end;

	return wplat_thread_walk(threads, task, found, &end);
}

static inline struct wplat_thread *wplat_thread_find(const struct wplat_threads *threads,
						     const struct task_struct *task)
{
	struct wplat_thread *thread;
	unsigned long end;

	while (!wplat_thread_walk(threads, task, &thread, &end))
		if (end == wplat_thread_bucket(threads, task))
			return NULL;
	return thread;
}

#endif
