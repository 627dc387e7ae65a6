/* SPDX-License-Identifier: GPL-2.0-only */
/* Each thread's waits in order, and which thread ended each. */
#ifndef WPLAT_ANALYSIS_MODEL_WAKEUPS_H
#define WPLAT_ANALYSIS_MODEL_WAKEUPS_H

#include "analysis/model/programs.h"

struct wakeup {
	u32 scope;
	u32 tid;
	u64 time;
	const void *what;
};

typedef VEC(struct wakeup) wakeup_vec;

struct wakeups {
	const struct recording *rec;
	wakeup_vec waits;    /* by when the thread resumed */
	wakeup_vec accounts; /* by when they were opened */
	wakeup_vec exits;    /* under the id of the process that may have waited for them */
};

void wakeups_init(struct wakeups *wakeups, const struct recording *rec,
		  const struct programs *programs);
void wakeups_deinit(struct wakeups *wakeups);

/* These give the thread's latest one before @time, or NULL. */
const struct wait *wakeups_wait(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);
const struct account *wakeups_account(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);

/* The thread of the same scope that ended a wait, and when it did; or 0. */
u32 wakeups_waker(const struct wakeups *wakeups, const struct wait *wait, u64 *time);
/*
 * For a wait with no known waker, of a thread that a fellow thread went on to wait for in @join:
 * that thread, if it fell asleep about when this one woke, and when it did; or 0.
 */
u32 wakeups_joiner(const struct wakeups *wakeups, const struct wait *wait, const struct wait *join,
		   u64 *time);

#endif
