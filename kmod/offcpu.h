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
 * A thread can also run uncounted, in another cgroup or on a CPU that is not recorded. The switch
 * to it then clears the note, and the switch away from it makes none.
 */
struct wplat_offcpu_state {
	u64 left; /* 0 while it runs, or if that was not seen */
	u64 ready;
	u32 preemptions; /* the kernel's count, as of ->ready */
	char waker_comm[WPLAT_COMM_LEN];
	u32 waker_tid;
	u8 reason;
	u16 migrated_from;
	u64 migrated;		  /* when it was last moved while ready, from that CPU */
	struct wplat_sleep sleep; /* as of ->left */
};

static_assert(CONFIG_NR_CPUS <= U16_MAX);

/* The same, read once: a thread that was preempted on its way to sleep can be woken meanwhile. */
struct wplat_offcpu_interval {
	u64 left;
	u64 ready;
	u64 resumed;
	enum wplat_reason reason;
};

/* For a waker. Such a thread was on its way to sleep, and is ready already. */
static inline bool wplat_offcpu_is_preempted(const struct wplat_offcpu_state *offcpu)
{
	/* Pairs with wplat_offcpu_begin(). */
	return smp_load_acquire(&offcpu->left) && READ_ONCE(offcpu->sleep.state) == TASK_RUNNING;
}

/* The current task is leaving its CPU. @state is TASK_RUNNING if it was preempted. */
static __always_inline void wplat_offcpu_begin(struct wplat_offcpu_state *offcpu, u64 now,
					       unsigned int state)
{
	WRITE_ONCE(offcpu->sleep.state, state);
	/* Pairs with wplat_offcpu_is_preempted(). */
	smp_store_release(&offcpu->left, now);
	wplat_sleep_note(&offcpu->sleep, current);
}

static __always_inline void wplat_offcpu_clear(struct wplat_offcpu_state *offcpu)
{
	WRITE_ONCE(offcpu->left, 0);
	WRITE_ONCE(offcpu->ready, 0);
}

static inline struct wplat_offcpu_interval wplat_offcpu_end(struct wplat_offcpu_state *offcpu,
							    const struct task_struct *task, u64 now)
{
	struct wplat_offcpu_interval interval = { offcpu->left, READ_ONCE(offcpu->ready), now,
						  READ_ONCE(offcpu->reason) };
	bool preempted = interval.left ? offcpu->sleep.state == TASK_RUNNING :
					 READ_ONCE(offcpu->preemptions) != (u32)task->nivcsw;

	if (preempted || !interval.ready) {
		interval.ready = 0;
		interval.reason = WPLAT_REASON_RUNNABLE;
	}
	/* The clocks of two CPUs can disagree by a few nanoseconds. */
	interval.ready = min(max(interval.ready, interval.left), now);
	interval.left = min(interval.left, now);
	wplat_offcpu_clear(offcpu);
	return interval;
}

/* The same, if ->left was seen, and only the time from ready until @now is wanted. */
static __always_inline u64 wplat_offcpu_end_delay(struct wplat_offcpu_state *offcpu, u64 now)
{
	u64 ready = offcpu->left;

	if (likely(offcpu->sleep.state != TASK_RUNNING))
		ready = max(ready, READ_ONCE(offcpu->ready));
	wplat_offcpu_clear(offcpu);
	return likely(now >= ready) ? now - ready : 0;
}

#endif
