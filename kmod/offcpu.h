/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread's time off the CPU: when it left, when it became ready, and why. */
#ifndef WPLAT_KMOD_OFFCPU_H
#define WPLAT_KMOD_OFFCPU_H

#include <linux/minmax.h>
#include <linux/sched.h>
#include <wplat/uapi.h>

#include "sleep.h"

/*
 * A thread's present time off the CPU. The waker writes ->ready and the cause, and the scheduler's
 * locks order that before the switch that reads them. The rest belongs to the thread's CPU. A
 * wake-up can come before the switch that it undoes, so a ->ready before ->left means "at once".
 *
 * A thread can also run unseen, in another cgroup or on a CPU that is not recorded. The kernel's
 * own counts of its switches show when that has made a note stale.
 */
struct wplat_offcpu_state {
	u64 left; /* 0 if that was not seen */
	u64 ready;
	char waker_comm[WPLAT_COMM_LEN];
	u32 waker_tid;
	u32 switches;	 /* as of ->left */
	u32 preemptions; /* as of ->ready */
	u8 reason;
	bool preempted;
	struct wplat_sleep sleep; /* as of ->left */
	u64 migrated;		  /* when it was last moved while ready, and from which CPU */
	unsigned int migrated_from;
};

/* The same, read once: a thread that was preempted on its way to sleep can be woken meanwhile. */
struct wplat_offcpu_interval {
	u64 left;
	u64 ready;
	u64 resumed;
	enum wplat_reason reason;
};

static inline u32 wplat_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static inline bool wplat_offcpu_is_stale(const struct wplat_offcpu_state *offcpu,
					 const struct task_struct *task)
{
	return READ_ONCE(offcpu->switches) != wplat_task_switches(task);
}

/* The scheduler has already counted this switch. */
static __always_inline void wplat_offcpu_begin(struct wplat_offcpu_state *offcpu,
					       struct task_struct *task, u64 now,
					       unsigned int state)
{
	offcpu->left = now;
	WRITE_ONCE(offcpu->switches, wplat_task_switches(task));
	WRITE_ONCE(offcpu->preempted, state == TASK_RUNNING);
	wplat_sleep_note(&offcpu->sleep, task, state);
}

static __always_inline struct wplat_offcpu_interval wplat_offcpu_end(
	struct wplat_offcpu_state *offcpu, const struct task_struct *task, u64 now)
{
	struct wplat_offcpu_interval interval = { offcpu->left, READ_ONCE(offcpu->ready), now,
						  READ_ONCE(offcpu->reason) };
	bool preempted = offcpu->preempted;

	if (unlikely(wplat_offcpu_is_stale(offcpu, task))) {
		interval.left = 0;
		preempted = READ_ONCE(offcpu->preemptions) != (u32)task->nivcsw;
	}
	if (preempted || !interval.ready) {
		interval.ready = 0;
		interval.reason = WPLAT_REASON_RUNNABLE;
	}
	/* The clocks of two CPUs can disagree by a few nanoseconds. */
	interval.ready = min(max(interval.ready, interval.left), now);
	interval.left = min(interval.left, now);
	WRITE_ONCE(offcpu->ready, 0);
	WRITE_ONCE(offcpu->preempted, false);
	return interval;
}

#endif
