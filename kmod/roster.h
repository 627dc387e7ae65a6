/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that may have a thread in a scope. The probes pass over all others at once. */
#ifndef WPLAT_KMOD_ROSTER_H
#define WPLAT_KMOD_ROSTER_H

#include <linux/bitops.h>
#include <linux/sched.h>
#include <linux/threads.h>

struct wplat_recording;

/*
 * A bit for each process id, which unlike a thread's id survives an exec. It stays set until the
 * id is reused, so being listed proves nothing.
 */
struct wplat_roster {
	DECLARE_BITMAP(listed, PID_MAX_LIMIT);
};

/* The probes for new tasks and for moves must be live. */
void wplat_roster_fill(struct wplat_recording *rec);
/* @task has just been followed or moved. */
void wplat_roster_review(struct wplat_recording *rec, struct task_struct *task);
/* @task has just been made. */
void wplat_roster_welcome(struct wplat_recording *rec, struct task_struct *task);

static __always_inline bool wplat_roster_has(const struct wplat_roster *roster,
					     const struct task_struct *task)
{
	return test_bit((unsigned int)task->tgid, roster->listed);
}

#endif
