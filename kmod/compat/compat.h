/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernel versions and configurations. */
#ifndef WPLAT_COMPAT_H
#define WPLAT_COMPAT_H

#include <linux/dcache.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/fs_struct.h>

#include "features.h"

#ifdef WPLAT_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_CGROUPS) || \
	!defined(CONFIG_NET)
#error "wplat needs CONFIG_TRACEPOINTS, CONFIG_PERF_EVENTS, CONFIG_CGROUPS and CONFIG_NET"
#endif

#ifdef WPLAT_HAVE_EXIT_GROUP_DEAD
#define WPLAT_COMPAT_EXIT_PARAMS(task) struct task_struct *task, bool group_dead
#else
#define WPLAT_COMPAT_EXIT_PARAMS(task) struct task_struct *task
#endif

#ifdef WPLAT_HAVE_CLONE_FLAGS_U64
#define wplat_compat_clone_flags_t u64
#else
#define wplat_compat_clone_flags_t unsigned long
#endif

#ifdef WPLAT_HAVE_HRTIMER_NOW_BY_VALUE
#define wplat_compat_hrtimer_now_t ktime_t
#else
#define wplat_compat_hrtimer_now_t ktime_t *
#endif

static inline void wplat_compat_vm_flags_set(struct vm_area_struct *vma, unsigned long flags)
{
#ifdef WPLAT_HAVE_VM_FLAGS_SET
	vm_flags_set(vma, flags);
#else
	vma->vm_flags |= flags;
#endif
}

/*
 * d_path() of the current working directory, from a context that cannot sleep. Dropping a
 * reference to a path may sleep, so the lock holds the directory in place instead. On PREEMPT_RT
 * that lock and d_path()'s own sleep too, which leaves no way to get it.
 */
static inline char *wplat_compat_cwd(char *buffer, int size)
{
	struct fs_struct *fs = current->fs;
	char *path;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return ERR_PTR(-EOPNOTSUPP);
#ifdef WPLAT_HAVE_FS_SEQLOCK
	read_seqlock_excl(&fs->seq);
	path = d_path(&fs->pwd, buffer, size);
	read_sequnlock_excl(&fs->seq);
#else
	spin_lock(&fs->lock);
	path = d_path(&fs->pwd, buffer, size);
	spin_unlock(&fs->lock);
#endif
	return path;
}

/* Whether a lock was held when this copy was made of it. */
static inline bool wplat_compat_spin_copy_is_locked(spinlock_t *copy)
{
#if defined(CONFIG_PREEMPT_RT)
	return copy->lock.owner;
#elif defined(CONFIG_SMP)
	return !arch_spin_value_unlocked(copy->rlock.raw_lock);
#else
	return false;
#endif
}

/*
 * Whether the mappings of @mm may be looked at until wplat_compat_mappings_unlock(). Needs
 * interrupts off, and none of the scheduler's locks held: letting go of mmap_lock can wake a writer.
 */
static inline bool wplat_compat_mappings_trylock(struct mm_struct *mm)
{
	/* Faults then find their VMAs under RCU, so we can too. */
	if (IS_ENABLED(CONFIG_PER_VMA_LOCK))
		return true;
	/* On PREEMPT_RT, up_read() can turn interrupts on. */
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && !in_nmi() && mmap_read_trylock(mm);
}

static inline void wplat_compat_mappings_unlock(struct mm_struct *mm)
{
	if (!IS_ENABLED(CONFIG_PER_VMA_LOCK))
		mmap_read_unlock(mm);
}

/*
 * Mappings are in a maple tree, or else in a red-black tree and a list. These have the needs above.
 * The older find_vma() will not do: it uses a cache that the interrupted task may be changing.
 */
#ifdef VMA_ITERATOR

static inline struct vm_area_struct *wplat_compat_vma_at(struct mm_struct *mm,
							 unsigned long address)
{
	return vma_lookup(mm, address);
}

#define WPLAT_COMPAT_VMAS_FROM_TOP(name, mm) VMA_ITERATOR(name, mm, TASK_SIZE_MAX)
#define wplat_compat_vma_prev vma_prev

#else

static inline struct vm_area_struct *wplat_compat_vma_at(struct mm_struct *mm,
							 unsigned long address)
{
	for (struct rb_node *node = mm->mm_rb.rb_node; node;) {
		struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, vm_rb);

		if (address >= vma->vm_start && address < vma->vm_end)
			return vma;
		node = address < vma->vm_start ? node->rb_left : node->rb_right;
	}
	return NULL;
}

struct wplat_compat_vmas {
	struct mm_struct *mm;
	struct rb_node *at;
};

#define WPLAT_COMPAT_VMAS_FROM_TOP(name, space) struct wplat_compat_vmas name = { .mm = (space) }

static inline struct vm_area_struct *wplat_compat_vma_prev(struct wplat_compat_vmas *vmas)
{
	vmas->at = vmas->at ? rb_prev(vmas->at) : rb_last(&vmas->mm->mm_rb);
	return rb_entry_safe(vmas->at, struct vm_area_struct, vm_rb);
}

#endif

/* The file that is mapped at @address, with no reference, or NULL. Its needs are those above. */
static inline struct file *wplat_compat_mapped_file(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *vma;
	struct file *file;

	if (!wplat_compat_mappings_trylock(mm))
		return NULL;
	vma = wplat_compat_vma_at(mm, address);
	file = vma ? READ_ONCE(vma->vm_file) : NULL;
	wplat_compat_mappings_unlock(mm);
	return file;
}

/* Whether the current task, which has an mm, lets its own user read its memory. */
static inline bool wplat_compat_is_dumpable(void)
{
#ifdef WPLAT_HAVE_EXEC_STATE
	return READ_ONCE(rcu_dereference_protected(current->exec_state, true)->dumpable) ==
	       TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(current->mm) == SUID_DUMP_USER;
#endif
}

#endif
