// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/holder_function.h"

/* The lock is taken to be held within so many frames of the innermost. */
#define MAX_FRAMES 64

static bool stack_has(const struct call_sites *sites, u32 stack, u32 function)
{
	for (int i = 0; stack && i < MAX_FRAMES; i++) {
		if (call_sites_find(sites, stack).function == function)
			return true;
		stack = sites->names->rec->stacks.at[stack].caller;
	}
	return false;
}

/* Where the holder slept once it had let go; or failing that, before it was seen. */
static u32 other_stack(const struct wakeups *wakeups, const struct wait *wait,
		       const struct activity *activity)
{
	u32 scope = wait_thread(wakeups->rec, wait)->scope;
	const struct wait *other = wakeups_next_wait(wakeups, scope, activity->tid, wait->ready);

	if (other && (other->reason == WPLAT_REASON_RUNNABLE || other == activity->wait))
		other = wakeups_next_sleep(wakeups, other);
	if (!other || !other->stack)
		other = wakeups_last_sleep(wakeups, scope, activity->tid, activity->hold.start);
	return other ? other->stack : 0;
}

/*
 * The waiter's own function is known to take this lock. Failing that, it is the outermost one that
 * neither the waiter, nor the holder after it had let go, was in.
 */
u32 holder_function(const struct call_sites *sites, const struct wakeups *wakeups,
		    const struct wait *wait, const struct activity *activity)
{
	u32 taker = call_sites_find(sites, wait->stack).function, stack = activity->stack;
	u32 other = other_stack(wakeups, wait, activity);
	u32 entry = call_sites_entry(sites, stack), found = call_sites_find(sites, stack).function;

	if (taker != NAME_UNKNOWN && stack_has(sites, stack, taker))
		return taker;
	for (int i = 0; stack && i < MAX_FRAMES; i++) {
		u32 function = call_sites_find(sites, stack).function;

		if (function == entry || stack_has(sites, wait->stack, function) ||
		    stack_has(sites, other, function))
			break;
		found = function;
		stack = sites->names->rec->stacks.at[stack].caller;
	}
	return found;
}
