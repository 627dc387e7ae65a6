/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that may have a thread in a scope. The probes pass over all others at once. */
#ifndef WPLAT_KMOD_TGID_FILTER_H
#define WPLAT_KMOD_TGID_FILTER_H

#include <linux/bitops.h>
#include <linux/sched.h>
#include <linux/threads.h>

/*
 * A bit for each process id, which unlike a thread's id survives an exec. It stays set until the
 * id is reused, so a set bit proves nothing.
 */
struct wplat_tgid_filter {
	DECLARE_BITMAP(bits, PID_MAX_LIMIT);
};

static __always_inline bool wplat_tgid_filter_has(const struct wplat_tgid_filter *filter,
						  const struct task_struct *task)
{
	return test_bit((unsigned int)task->tgid, filter->bits);
}

static inline void wplat_tgid_filter_add(struct wplat_tgid_filter *filter,
					 const struct task_struct *task)
{
	set_bit(task->tgid, filter->bits);
}

static inline void wplat_tgid_filter_remove(struct wplat_tgid_filter *filter,
					    const struct task_struct *task)
{
	clear_bit(task->tgid, filter->bits);
}

#endif
