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

/* The next sleep that was recorded can be that of its next turn with the lock. */
static bool is_elsewhere(const struct call_sites *sites, const struct wait *sleep,
			 const struct activity *activity)
{
	return sleep && sleep->stack &&
	       call_sites_find(sites, sleep->stack).function !=
		       call_sites_find(sites, activity->stack).function;
}

/* The holder's sleep once it had let go; or failing that, the one before it was seen; or NULL. */
static const struct wait *other_sleep(const struct call_sites *sites, const struct wakeups *wakeups,
				      const struct wait *wait, const struct activity *activity)
{
	u32 scope = wait_thread(wakeups->rec, wait)->scope;
	const struct wait *other = wakeups_next_wait(wakeups, scope, activity->tid, wait->ready);

	if (other && (other->reason == WPLAT_REASON_RUNNABLE || other == activity->wait))
		other = wakeups_next_sleep(wakeups, other);
	if (!is_elsewhere(sites, other, activity))
		other = wakeups_last_sleep(wakeups, scope, activity->tid, activity->hold.start);
	return is_elsewhere(sites, other, activity) ? other : NULL;
}

/* A function in which a thread waited for the lock is known to take it. */
static u32 taker_on(const struct call_sites *sites, const struct wait *contention, u32 stack)
{
	u32 taker = call_sites_find(sites, contention->stack).function;

	return stack_has(sites, stack, taker) ? taker : NAME_UNKNOWN;
}

/* Failing that, it is the outermost that neither the waiter nor the holder's other sleep was in. */
u32 holder_function(const struct call_sites *sites, const struct wakeups *wakeups,
		    const struct wait *wait, const struct activity *activity)
{
	const struct wait *other = other_sleep(sites, wakeups, wait, activity);
	u32 stack = activity->stack, entry = call_sites_entry(sites, stack);
	u32 found = taker_on(sites, wait, stack);

	if (found == NAME_UNKNOWN && other && wait->object && other->object == wait->object)
		found = taker_on(sites, other, stack);
	if (found != NAME_UNKNOWN)
		return found;
	found = call_sites_find(sites, stack).function;
	for (int i = 0; stack && i < MAX_FRAMES; i++) {
		u32 function = call_sites_find(sites, stack).function;

		if (function == entry || stack_has(sites, wait->stack, function) ||
		    (other && stack_has(sites, other->stack, function)))
			break;
		found = function;
		stack = sites->names->rec->stacks.at[stack].caller;
	}
	return found;
}
