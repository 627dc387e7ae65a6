/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels' uprobes. */
#ifndef WPLAT_COMPAT_UPROBE_H
#define WPLAT_COMPAT_UPROBE_H

#include <linux/ptrace.h>
#include <linux/uprobes.h>

#include "features.h"

#ifdef WPLAT_HAVE_UPROBE_HANDLER_DATA
#define WPLAT_COMPAT_UPROBE_PARAMS(consumer, regs) \
	struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *data
#else
#define WPLAT_COMPAT_UPROBE_PARAMS(consumer, regs) \
	struct uprobe_consumer *consumer, struct pt_regs *regs
#endif

#ifdef WPLAT_HAVE_UPROBE_FILTER_CONTEXT
#define WPLAT_COMPAT_UPROBE_FILTER_PARAMS(consumer, mm) \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, struct mm_struct *mm
#else
#define WPLAT_COMPAT_UPROBE_FILTER_PARAMS(consumer, mm) \
	struct uprobe_consumer *consumer, struct mm_struct *mm
#endif

struct wplat_compat_uprobe {
	struct uprobe_consumer consumer;
	struct uprobe *handle;
};

static inline int wplat_compat_uprobe_register(struct wplat_compat_uprobe *uprobe,
					       struct inode *inode, loff_t offset, loff_t semaphore)
{
#ifdef WPLAT_HAVE_UPROBE_HANDLE
	uprobe->handle = uprobe_register(inode, offset, semaphore, &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
#else
	return uprobe_register_refctr(inode, offset, semaphore, &uprobe->consumer);
#endif
}

/* Its handler may still be running, until wplat_compat_uprobe_sync(). */
static inline void wplat_compat_uprobe_unregister(struct wplat_compat_uprobe *uprobe,
						  struct inode *inode, loff_t offset)
{
#ifdef WPLAT_HAVE_UPROBE_HANDLE
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
#else
	uprobe_unregister(inode, offset, &uprobe->consumer);
#endif
}

static inline void wplat_compat_uprobe_sync(void)
{
#ifdef WPLAT_HAVE_UPROBE_HANDLE
	uprobe_unregister_sync();
#endif
}

/* One of the tasks that use @mm, under RCU. NULL if the kernel keeps no track of that. */
static inline struct task_struct *wplat_compat_mm_owner(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	return NULL;
#endif
}

#endif
