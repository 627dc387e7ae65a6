/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who kept a sleeping thread waiting: those who held its lock meanwhile, the thread at the other end
 * of its pipe or socket, the one that signalled its condition variable, or its child.
 */
#ifndef WPLAT_ANALYSIS_MODEL_HOLDERS_H
#define WPLAT_ANALYSIS_MODEL_HOLDERS_H

#include "analysis/model/wakeups.h"

/* A time for which one thread had an object. It need not be in any scope. */
struct hold {
	u64 start;
	u64 end;
	u32 tid;  /* or 0 */
	u32 comm; /* a string; 0 if the holder is not known */
};

enum activity_state {
	ACTIVITY_UNKNOWN, /* it is in no scope, or its waits were not recorded */
	ACTIVITY_RUNNING,
	ACTIVITY_RUNNABLE,
	ACTIVITY_BLOCKED,
	NR_ACTIVITY_STATES
};

/*
 * What a holder did for a part of its hold. If it was waiting for another lock, this is about that
 * lock's holder, and so on: the thread at the end of the chain.
 */
struct activity {
	struct hold hold; /* the times are this part's, and the thread is the first holder */
	u32 tid;	  /* the thread at the end, and its name */
	u32 comm;
	u32 through; /* the object that the first holder waited for, if that is another thread */
	enum activity_state state;
	u32 stack;		 /* where it slept or was sampled, or 0 */
	const struct wait *wait; /* if it was blocked */
};

extern const char *const activity_state_names[NR_ACTIVITY_STATES];

/* @wakeups must outlive it. A selection has one: see selection_holders(). */
struct holders *holders_create(const struct wakeups *wakeups);
void holders_destroy(struct holders *holders);

/* The hold that @wait, which may be an open one, was behind at @time. It is cut to the sleep. */
struct hold holders_at(const struct holders *holders, const struct wait *wait, u64 time);

/*
 * Both divide the time from @start to @end, in a sleep, into parts that cover it in order. Past
 * MAX_EXACT_PARTS, the rest is sampled at as many points, so the work for one wait is bounded.
 */
#define MAX_EXACT_PARTS 64
typedef void hold_visitor(const struct hold *hold, void *context);
void holders_for_each(const struct holders *holders, const struct wait *wait, u64 start, u64 end,
		      hold_visitor *visit, void *context);
typedef void activity_visitor(const struct activity *activity, void *context);
void holders_for_each_activity(struct holders *holders, const struct wait *wait, u64 start, u64 end,
			       activity_visitor *visit, void *context);

#endif
