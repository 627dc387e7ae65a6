/* SPDX-License-Identifier: GPL-2.0-only */
/* Small helpers that older kernels lack, under the names that newer ones give them. */
#ifndef WPLAT_COMPAT_BACKPORTS_H
#define WPLAT_COMPAT_BACKPORTS_H

#include <linux/fdtable.h>
#include <linux/irq_work.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <uapi/linux/futex.h>

#include "features.h"

#ifndef in_hardirq
#define in_hardirq() hardirq_count()
#endif

#ifndef INIT_CSD
#define INIT_CSD(csd, function, data) \
	(*(csd) = (call_single_data_t){ .func = (function), .info = (data) })
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

#ifndef WPLAT_HAVE_FILES_LOOKUP_FD_RAW
#define files_lookup_fd_raw __fcheck_files
#endif

#ifndef WPLAT_HAVE_INTERRUPT_CONTEXT_LEVEL
/* 0 in a task, 1 in a softirq, 2 in a hard interrupt and 3 in an NMI. */
static __always_inline unsigned char interrupt_context_level(void)
{
	if (in_nmi())
		return 3;
	return in_hardirq() ? 2 : !!in_serving_softirq();
}
#endif

static __always_inline unsigned int wplat_compat_task_state(const struct task_struct *task)
{
#ifdef WPLAT_HAVE_TASK_PRIVATE_STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

#endif
