/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a thread was off its CPU, and what that cost its scopes. */
#ifndef WPLAT_KMOD_WAIT_H
#define WPLAT_KMOD_WAIT_H

#include <linux/irq_work.h>
#include <linux/sched.h>
#include <wplat/waits.h>

struct wplat_cpu;
struct wplat_recording;

/*
 * A thread's present time off the CPU. The waker writes ->ready and the cause, and the scheduler's
 * locks order that before the switch that reads them. The rest belongs to the thread's CPU. A
 * wake-up can come before the switch that it undoes, so a ->ready before ->left means "at once".
 *
 * A thread can also run unseen, in another cgroup or on a CPU that is not recorded. The kernel's
 * own counts of its switches show when that has made a note stale.
 */
struct wplat_absence {
	u64 left; /* 0 if that was not seen */
	u64 ready;
	char waker_comm[WPLAT_COMM_LEN];
	u32 waker_tid;
	u32 switches;	 /* as of ->left */
	u32 preemptions; /* as of ->ready */
	u8 reason;
	bool preempted;
};

/* An absence, read once: a thread that was preempted on its way to sleep can be woken meanwhile. */
struct wplat_outcome {
	u64 left;
	u64 ready;
	u64 resumed;
	enum wplat_reason reason;
};

/* On each CPU. */
struct wplat_wait_state {
	/* By context level: the task in which a timer's callback is running. It may be preempted. */
	struct task_struct *in_timer[4];
	/* A stack can be read only once the switch is done, so an interrupt writes the record. */
	struct irq_work work;
	struct wplat_record_wait record;
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	struct task_struct *task;
};

void wplat_wait_init(struct wplat_wait_state *state);
void wplat_wait_waking(void *data, struct task_struct *task);
/* Needs preemption off, as it is in any wake-up. */
void wplat_wait_note_wake(struct wplat_recording *rec, struct task_struct *task);
/* The rest need interrupts off. */
void wplat_wait_note_timer(struct wplat_recording *rec, bool inside);
/* The seated accounts have just got the CPU, and each knows the gap that it ended. */
void wplat_wait_end(struct wplat_cpu *cpu, struct wplat_absence *absence, u64 now);

static inline u32 wplat_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static inline bool wplat_absence_is_stale(const struct wplat_absence *absence,
					  const struct task_struct *task)
{
	return READ_ONCE(absence->switches) != wplat_task_switches(task);
}

/* The scheduler has already counted this switch. */
static inline void wplat_wait_begin(struct wplat_absence *absence, const struct task_struct *task,
				    u64 now, bool preempted)
{
	absence->left = now;
	WRITE_ONCE(absence->switches, wplat_task_switches(task));
	WRITE_ONCE(absence->preempted, preempted);
}

static __always_inline struct wplat_outcome wplat_absence_end(struct wplat_absence *absence,
							      const struct task_struct *task,
							      u64 now)
{
	struct wplat_outcome outcome = { absence->left, READ_ONCE(absence->ready), now,
					 READ_ONCE(absence->reason) };
	bool preempted = absence->preempted;

	if (unlikely(wplat_absence_is_stale(absence, task))) {
		outcome.left = 0;
		preempted = READ_ONCE(absence->preemptions) != (u32)task->nivcsw;
	}
	if (preempted || !outcome.ready) {
		outcome.ready = 0;
		outcome.reason = WPLAT_REASON_RUNNABLE;
	}
	/* The clocks of two CPUs can disagree by a few nanoseconds. */
	outcome.ready = min(max(outcome.ready, outcome.left), now);
	outcome.left = min(outcome.left, now);
	WRITE_ONCE(absence->ready, 0);
	WRITE_ONCE(absence->preempted, false);
	return outcome;
}

#endif
