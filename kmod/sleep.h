/* SPDX-License-Identifier: GPL-2.0-only */
/* What must be noted as a thread leaves its CPU, because it may have changed by its return. */
#ifndef WPLAT_KMOD_SLEEP_H
#define WPLAT_KMOD_SLEEP_H

#include <linux/sched/task_stack.h>

#include "compat/arch.h"
#include "descriptor.h"

/* Only the thread's own CPU touches it. The pointers are compared, and never followed. */
struct wplat_sleep {
	const struct file *file; /* that its call's first argument stood for, as a descriptor */
	const void *lock;	 /* the kernel lock that it is contending for */
	unsigned long fault_address;
	u32 fault; /* tells that fault from the next */
	u32 state;
};

/*
 * No saved register holds a fault's address, and the CPU's own does so only until its next fault.
 * So the first look is the one to keep. A fault is counted when it is over, however often it slept.
 */
static inline void wplat_sleep_note_fault(struct wplat_sleep *sleep, struct task_struct *task)
{
	u32 fault =
		instruction_pointer(task_pt_regs(task)) + ((task->min_flt + task->maj_flt) << 16);

	if (sleep->fault != fault)
		sleep->fault_address = wplat_arch_fault_address();
	sleep->fault = fault;
}

/* @task is current. Every switch in a scope pays for this. */
static __always_inline void wplat_sleep_note(struct wplat_sleep *sleep, struct task_struct *task,
					     unsigned int state)
{
	sleep->state = state;
	if (likely(syscall_get_nr(task, task_pt_regs(task)) != -1))
		sleep->file = wplat_descriptor_file(task, wplat_arch_first_argument(task));
	else
		wplat_sleep_note_fault(sleep, task);
}

#endif
