/* SPDX-License-Identifier: GPL-2.0-only */
/* Each thread's waits in order, and which thread ended each. */
#ifndef WPLAT_ANALYSIS_MODEL_WAKEUPS_H
#define WPLAT_ANALYSIS_MODEL_WAKEUPS_H

#include "analysis/model/programs.h"
#include "analysis/model/sleeps.h"

/* Between a child's exit record and its parent's return lie the freeing of it and a run queue. */
#define LONGEST_EXIT (250 * NS_PER_MS)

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
	struct map open;     /* from a scope and a thread to its open wait */
	struct map killed;   /* the numbers of the waits that only the end of a process ended */
};

void wakeups_init(struct wakeups *wakeups, const struct recording *rec,
		  const struct programs *programs);
void wakeups_deinit(struct wakeups *wakeups);

/* These give the thread's latest one before @time, or NULL. */
const struct wait *wakeups_wait(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);
const struct account *wakeups_account(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);
/* The same, past any preemptions. */
const struct wait *wakeups_last_sleep(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);
/* The thread's first wait to end after @time, which may be its open one; or NULL. */
const struct wait *wakeups_next_wait(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time);
/* The one after @wait, past any preemptions. */
const struct wait *wakeups_next_sleep(const struct wakeups *wakeups, const struct wait *wait);

/* Whether its waker only ended its process, and so need have had nothing to do with its object. */
static inline bool wakeups_was_killed(const struct wakeups *wakeups, const struct wait *wait)
{
	return map_get(&wakeups->killed, wait_number(wakeups->rec, wait));
}

/* A child or a fellow thread that exited shortly before the end of a wait, and when it did; or 0. */
u32 wakeups_just_ended(const struct wakeups *wakeups, const struct wait *wait, u64 *time);
/* The thread of the same scope that ended a wait, and when it did; or 0. */
u32 wakeups_waker(const struct wakeups *wakeups, const struct wait *wait, u64 *time);
/*
 * For a wait with no known waker, of a thread that a fellow thread went on to wait for in @join:
 * that thread, if it fell asleep about when this one woke, and when it did; or 0.
 */
u32 wakeups_joiner(const struct wakeups *wakeups, const struct wait *wait, const struct wait *join,
		   u64 *time);

#endif
