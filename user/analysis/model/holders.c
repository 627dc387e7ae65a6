// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/tenures.h"

/* Through so many locks, or fellow waiters, and no further: a deadlock's chain has no end. */
#define MAX_CHAIN 16

const char *const activity_state_names[NR_ACTIVITY_STATES] = { "unknown", "running", "runnable",
							       "blocked" };

struct sighting {
	u32 tid;
	u32 stack;
	u64 time;
};

struct holders {
	const struct recording *rec;
	const struct wakeups *wakeups;
	tenure_vec tenures;
	bool sees_wakeups;
	bool sees_every_sleep;
	/* Only for activities, and filled on first use. */
	struct map scope_of_thread; /* + 1 */
	VEC(struct sighting) samples;
};

struct holders *holders_create(const struct wakeups *wakeups)
{
	struct holders *holders = xnew(struct holders);

	holders->rec = wakeups->rec;
	holders->wakeups = wakeups;
	holders->sees_wakeups = recording_sees_wakeups(wakeups->rec);
	holders->sees_every_sleep = recording_says(wakeups->rec, "off-cpu", "yes");
	tenures_find(wakeups, &holders->tenures);
	return holders;
}

void holders_destroy(struct holders *holders)
{
	if (!holders)
		return;
	vec_deinit(&holders->tenures);
	map_deinit(&holders->scope_of_thread);
	vec_deinit(&holders->samples);
	free(holders);
}

/* A reader that leaves data in a pipe wakes the next reader, and writers do the same with room. */
static const struct wait *first_of_its_queue(const struct holders *holders, const struct wait *wait)
{
	u32 scope = wait_thread(holders->rec, wait)->scope;

	for (int i = 0; i < MAX_CHAIN && wait->waker_tid; i++) {
		const struct wait *fellow =
			wakeups_last_sleep(holders->wakeups, scope, wait->waker_tid, wait->ready);

		if (!fellow || fellow->object != wait->object || fellow->ready <= wait->left ||
		    (fellow->flags ^ wait->flags) & WAIT_TO_WRITE)
			break;
		wait = fellow;
	}
	return wait;
}

static struct hold other_end(const struct holders *holders, const struct wait *wait)
{
	enum wait_object_kind kind = wait_kind(holders->rec, wait);
	const struct wakeups *wakeups = holders->wakeups;
	struct hold hold = {};
	u64 time;

	if (!wait->object || kind == OBJECT_FILE || kind == OBJECT_RECLAIM ||
	    kind == OBJECT_IO_THROTTLE)
		return hold_as_seen(wakeups, wait);
	hold = hold_of_waker(wakeups,
			     kind == OBJECT_PIPE ? first_of_its_queue(holders, wait) : wait);
	if (!hold.comm)
		hold = hold_as_seen(wakeups, wait);
	if (!hold.comm && kind == OBJECT_CHILD && !(wait->flags & WAIT_UNFINISHED)) {
		hold.tid = wakeups_waker(wakeups, wait, &time);
		if (hold.tid)
			hold.comm = wakeups_account(wakeups, wait_thread(holders->rec, wait)->scope,
						    hold.tid, time)
					    ->label.comm;
	}
	return hold;
}

struct hold holders_at(const struct holders *holders, const struct wait *wait, u64 time)
{
	u64 start = sleep_start(holders->rec, wait), end = sleep_end(holders->rec, wait);
	struct hold hold;

	if (time < start)
		return (struct hold){ .end = start };
	if (time >= end)
		return (struct hold){ .start = end, .end = ~0ULL };
	if (wait_is_for_lock(holders->rec, wait) && (holders->sees_wakeups || !wait->holder_tid)) {
		hold = tenures_at(&holders->tenures, wait->object, time);
		start = MAX(start, hold.start);
		end = MIN(end, hold.end);
	} else {
		hold = other_end(holders, wait);
	}
	if (hold.tid == wait_thread(holders->rec, wait)->tid && hold.tid != wait->holder_tid)
		hold = (struct hold){};
	return (struct hold){ start, end, hold.tid, hold.comm };
}

/* Goes through a time in parts, each as long as the answer for one moment holds. */
struct stepper {
	u64 at;
	u64 end;
	u32 count;
	u64 stride; /* the least length of a part, once they are no longer exact */
};

/* The moment that stands for the next part. */
static u64 stepper_moment(struct stepper *stepper)
{
	if (stepper->count++ == MAX_EXACT_PARTS)
		stepper->stride = (stepper->end - stepper->at) / MAX_EXACT_PARTS + 1;
	return stepper->at + MIN(stepper->stride, stepper->end - stepper->at) / 2;
}

/* Sets the part's times, from those for which the answer holds. */
static void stepper_take(struct stepper *stepper, struct hold *hold)
{
	hold->start = stepper->at;
	hold->end = MIN(MAX(hold->end, stepper->at + MAX(stepper->stride, 1)), stepper->end);
	stepper->at = hold->end;
}

void holders_for_each(const struct holders *holders, const struct wait *wait, u64 start, u64 end,
		      hold_visitor *visit, void *context)
{
	for (struct stepper stepper = { start, .end = end }; stepper.at < end;) {
		struct hold hold = holders_at(holders, wait, stepper_moment(&stepper));

		stepper_take(&stepper, &hold);
		visit(&hold, context);
	}
}

static void add_sighting(const struct sample *sample, void *context)
{
	struct holders *holders = context;

	*vec_push(&holders->samples) =
		(struct sighting){ holders->rec->accounts.at[sample->account].label.tid,
				   sample->stack, sample->time };
}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time);
}

static void index_threads(struct holders *holders)
{
	vec_for_each(account, &holders->rec->accounts)
		if (account->labelled)
			map_set(&holders->scope_of_thread, account->label.tid,
				account->label.scope + 1);
	recording_for_each_sample(holders->rec, add_sighting, holders);
	vec_sort(&holders->samples, compare_sightings);
}

/* A sample from outside the hold would show code that did not have the lock. */
static void find_stack(const struct holders *holders, u64 time, struct activity *activity)
{
	struct sighting now = { activity->tid, .time = time };
	size_t past =
		vec_count_leading(each, &holders->samples, compare_sightings(each, &now) <= 0);
	const struct sighting *all = holders->samples.at;

	if (past < holders->samples.count && all[past].tid == now.tid &&
	    all[past].time <= activity->hold.end) {
		activity->stack = all[past].stack;
		activity->hold.end = all[past].time;
	} else if (past && all[past - 1].tid == now.tid &&
		   all[past - 1].time >= activity->hold.start) {
		activity->stack = all[past - 1].stack;
	}
}

/* Fills in the state of the activity's thread, and narrows its times to those of that state. */
static void find_state(const struct holders *holders, u32 scope, u64 time,
		       struct activity *activity)
{
	const struct wakeups *wakeups = holders->wakeups;
	struct hold *times = &activity->hold;
	const struct wait *last, *next;

	activity->state = ACTIVITY_UNKNOWN;
	activity->stack = 0;
	activity->wait = NULL;
	if (!activity->tid || !holders->sees_every_sleep)
		return;
	if (!wakeups_account(wakeups, scope, activity->tid, ~0ULL))
		scope = map_get(&holders->scope_of_thread, activity->tid) - 1;
	last = wakeups_wait(wakeups, scope, activity->tid, time + 1);
	next = wakeups_next_wait(wakeups, scope, activity->tid, time);
	if (next && time >= next->ready) {
		activity->state = ACTIVITY_RUNNABLE;
		times->end = MIN(times->end, next->resumed);
	} else if (next && time >= sleep_start(holders->rec, next)) {
		activity->state = ACTIVITY_BLOCKED;
		activity->stack = next->stack;
		activity->wait = next;
		times->end = MIN(times->end, next->ready);
	} else {
		times->end = MIN(times->end, next ? sleep_start(holders->rec, next) : ~0ULL);
		times->start = MAX(times->start, last ? last->resumed : 0);
		if (!wakeups_account(wakeups, scope, activity->tid, time + 1))
			return;
		activity->state = ACTIVITY_RUNNING;
		find_stack(holders, time, activity);
	}
}

static bool is_among(const u32 *tids, int count, u32 tid)
{
	while (count--)
		if (tids[count] == tid)
			return true;
	return false;
}

static struct activity activity_at(const struct holders *holders, const struct wait *wait, u64 time)
{
	const struct account_label *waiter = wait_thread(holders->rec, wait);
	struct hold hold = holders_at(holders, wait, time);
	struct activity activity = { hold, hold.tid, .comm = hold.comm };
	u32 chain[MAX_CHAIN] = { waiter->tid };

	for (int length = 1;; length++) {
		find_state(holders, waiter->scope, time, &activity);
		if (length == MAX_CHAIN || !activity.wait ||
		    !wait_is_for_lock(holders->rec, activity.wait))
			return activity;
		chain[length] = activity.tid;
		hold = holders_at(holders, activity.wait, time);
		activity.hold.start = MAX(activity.hold.start, hold.start);
		activity.hold.end = MIN(activity.hold.end, hold.end);
		if (!hold.comm || is_among(chain, length + 1, hold.tid))
			return activity;
		activity.through = activity.through ?: activity.wait->object;
		activity.tid = hold.tid;
		activity.comm = hold.comm;
	}
}

void holders_for_each_activity(struct holders *holders, const struct wait *wait, u64 start, u64 end,
			       activity_visitor *visit, void *context)
{
	if (!holders->scope_of_thread.count)
		index_threads(holders);
	for (struct stepper stepper = { start, .end = end }; stepper.at < end;) {
		struct activity activity = activity_at(holders, wait, stepper_moment(&stepper));

		stepper_take(&stepper, &activity.hold);
		visit(&activity, context);
	}
}
