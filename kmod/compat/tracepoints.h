/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels' tracepoints. */
#ifndef WPLAT_COMPAT_TRACEPOINTS_H
#define WPLAT_COMPAT_TRACEPOINTS_H

#include <trace/events/lock.h>

#include "backports.h"

#ifdef LCB_F_SPIN
#define WPLAT_HAVE_CONTENTION 1
#endif

/*
 * WPLAT_COMPAT_SWITCH(probe) is what to hook for a probe of sched_switch that takes prev_state.
 * WPLAT_COMPAT_DEFINE_SWITCH(probe) must come first.
 */
#ifdef WPLAT_HAVE_SWITCH_PREV_STATE

#define WPLAT_COMPAT_SWITCH(probe) probe
#define WPLAT_COMPAT_DEFINE_SWITCH(...)

#else

/*
 * Once @prev is off its queue, a waker on another CPU may mark it, though it can go no further
 * until the switch is over. The scheduler has noted by then which kind of sleep it was.
 */
static __always_inline unsigned int wplat_compat_prev_state(const struct task_struct *prev)
{
	unsigned int state = wplat_compat_task_state(prev);

	if (likely(state != TASK_WAKING))
		return state;
	return prev->sched_contributes_to_load ? TASK_UNINTERRUPTIBLE : TASK_INTERRUPTIBLE;
}

#define WPLAT_COMPAT_SWITCH(probe) probe##_with_state
#define WPLAT_COMPAT_DEFINE_SWITCH(probe)                                                          \
	static notrace void probe##_with_state(void *data, bool preempt, struct task_struct *prev, \
					       struct task_struct *next)                           \
	{                                                                                          \
		probe(data, preempt, prev, next, wplat_compat_prev_state(prev));                   \
	}

#endif

#endif
