/* SPDX-License-Identifier: GPL-2.0-only */
/* What must be noted as a thread leaves its CPU, because it may have changed by its return. */
#ifndef WPLAT_KMOD_SLEEP_H
#define WPLAT_KMOD_SLEEP_H

#include <linux/sched/task_stack.h>

#include "compat/arch.h"
#include "descriptor.h"

/* As ->file: no other task has this table of descriptors, so none can change it during the sleep. */
#define WPLAT_SLEEP_OWN_FILES ((const struct file *)-1L)

/* Only the thread's own CPU writes it. The pointers are compared, and never followed. */
struct wplat_sleep {
	const struct file *file; /* that its call's first argument stood for, as a descriptor */
	const void *lock;	 /* the kernel lock that it is contending for */
	unsigned long fault_address;
	u32 fault; /* tells that fault from the next */
	u32 state;
};

void wplat_sleep_note_fault(struct wplat_sleep *sleep, struct task_struct *task);

/* @task is current. Every switch in a scope pays for this. */
static __always_inline void wplat_sleep_note(struct wplat_sleep *sleep, struct task_struct *task)
{
	if (unlikely(syscall_get_nr(task, task_pt_regs(task)) == -1))
		wplat_sleep_note_fault(sleep, task);
	else if (likely(task->files && atomic_read(&task->files->count) == 1))
		sleep->file = WPLAT_SLEEP_OWN_FILES;
	else
		sleep->file = wplat_descriptor_file(task, wplat_arch_first_argument(task));
}

/* Whether the first argument, which stands for @file after the sleep, did so before it too. */
static inline bool wplat_sleep_kept_file(const struct wplat_sleep *sleep, const struct file *file)
{
	return sleep->file == file || sleep->file == WPLAT_SLEEP_OWN_FILES;
}

#endif
