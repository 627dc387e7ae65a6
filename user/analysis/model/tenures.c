// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread that lets go of a lock wakes one of its waiters. So the time between two wake-ups on a
 * lock belongs to the thread that made the second, whoever was woken by the first: a thread that
 * barges in is found in the same way as one that queued.
 */
#include "analysis/model/causes.h"
#include "analysis/model/contenders.h"
#include "analysis/model/tenures.h"

/* A thread that times out, and sleeps on the same lock again this soon, has never stopped waiting. */
#define LONGEST_RETRY (10 * NS_PER_MS)
/* How many waits on each side of one are searched for the thread that had the GIL. */
#define GIL_NEIGHBOURS 8

static struct hold named(const struct wakeups *wakeups, const struct wait *wait, u32 tid, u32 comm)
{
	const struct account *account =
		tid && !comm ? wakeups_account(wakeups, wait_thread(wakeups->rec, wait)->scope, tid,
					       wait->ready) :
			       NULL;

	return (struct hold){ .tid = tid, .comm = account ? account->label.comm : comm };
}

struct hold hold_of_waker(const struct wakeups *wakeups, const struct wait *wait)
{
	if (cause_of(wakeups->rec, wait->reason, wait->waker) != CAUSE_OUTSIDE ||
	    wakeups_was_killed(wakeups, wait))
		return (struct hold){};
	return named(wakeups, wait, wait->waker_tid, wait->waker);
}

struct hold hold_as_seen(const struct wakeups *wakeups, const struct wait *wait)
{
	return named(wakeups, wait, wait->holder_tid, wait->holder);
}

static int compare_contenders(const void *left, const void *right)
{
	const struct wait *a = ((const struct contender *)left)->wait;
	const struct wait *b = ((const struct contender *)right)->wait;

	return COMPARE(a->object, b->object)	   ?:
		       COMPARE(a->ready, b->ready) ?:
						     COMPARE(a->account, b->account);
}

/* If a thread was seen with the lock, and has woken nobody since, the wake-up was only a signal. */
static void find_releases(const struct wakeups *wakeups, contender_vec *all)
{
	struct map released = {};

	vec_for_each(contender, all) {
		const struct wait *wait = contender->wait;
		struct hold by = hold_of_waker(wakeups, wait), seen = hold_as_seen(wakeups, wait);
		u64 object = (u64)wait->object << 32;

		if (by.comm)
			map_set(&released, object | by.tid, wait->ready);
		if (seen.comm && (!by.comm || map_get(&released, object | seen.tid) <= wait->left))
			by = seen;
		contender->tid = by.tid;
		contender->comm = by.comm;
	}
	map_deinit(&released);
}

static u64 waited_until(const struct wakeups *wakeups, const struct wait *wait)
{
	const struct wait *next = wakeups_next_sleep(wakeups, wait);

	return next && next->object == wait->object && next->left <= wait->resumed + LONGEST_RETRY ?
		       next->left :
		       wait->ready;
}

/*
 * The GIL often changes hands while its one waiter is awake between two timeouts, with no wake-up.
 * It was then with a thread that also waits for it at times, and that was not asleep.
 */
static struct hold guess_gil_holder(const struct wakeups *wakeups, const contender_vec *all,
				    size_t index)
{
	const struct recording *rec = wakeups->rec;
	const struct wait *wait = all->at[index].wait;
	u64 middle = sleep_start(rec, wait) + sleep_length(rec, wait) / 2;

	for (size_t i = 2; i < 2 * GIL_NEIGHBOURS + 2; i++) {
		size_t at = i % 2 ? index + i / 2 : index - i / 2;
		const struct account_label *other;
		const struct wait *next;

		if (at >= all->count || all->at[at].wait->object != wait->object)
			continue;
		other = wait_thread(rec, all->at[at].wait);
		next = wakeups_next_wait(wakeups, other->scope, other->tid, middle);
		if (next && (next->left > middle || next->reason == WPLAT_REASON_RUNNABLE))
			return (struct hold){ .tid = other->tid, .comm = other->comm };
	}
	return (struct hold){};
}

static void begin_at(tenure_vec *tenures, struct tenure *tenure, u64 start)
{
	tenure->hold.start = start;
	if (tenure->hold.comm && start < tenure->hold.end)
		*vec_push(tenures) = *tenure;
	tenure->hold = (struct hold){};
}

/* From the latest back. A release says nothing of a time before the lock was last free of waiters. */
static void divide(const struct wakeups *wakeups, const contender_vec *all, tenure_vec *tenures)
{
	const struct recording *rec = wakeups->rec;
	struct tenure tenure = {};
	u64 since = 0; /* from then up to the tenure's end, somebody was always waiting */

	for (size_t index = all->count; index--;) {
		const struct contender *contender = &all->at[index];
		const struct wait *wait = contender->wait;

		if (wait->object != tenure.object ||
		    (wait->ready < since && waited_until(wakeups, wait) < since)) {
			begin_at(tenures, &tenure, since);
			tenure.object = wait->object;
			since = wait->ready;
		}
		if (contender->comm || wait_thread(rec, wait)->tid == tenure.hold.tid)
			begin_at(tenures, &tenure, wait->ready);
		if (contender->comm)
			tenure.hold =
				(struct hold){ 0, wait->ready, contender->tid, contender->comm };
		if (!tenure.hold.comm && wait_kind(rec, wait) == OBJECT_GIL) {
			tenure.hold = guess_gil_holder(wakeups, all, index);
			tenure.hold.end = wait->ready;
		}
		since = MIN(since, sleep_start(rec, wait));
	}
	begin_at(tenures, &tenure, since);
}

static int compare_tenures(const void *left, const void *right)
{
	const struct tenure *a = left, *b = right;

	return COMPARE(a->object, b->object) ?: COMPARE(a->hold.end, b->hold.end);
}

void tenures_find(const struct wakeups *wakeups, tenure_vec *tenures)
{
	const struct recording *rec = wakeups->rec;
	contender_vec all = {};

	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);

		if (wait_is_for_lock(rec, wait) && rec->accounts.at[wait->account].labelled &&
		    sleep_length(rec, wait))
			*vec_push(&all) = (struct contender){ .wait = wait };
	}
	vec_sort(&all, compare_contenders);
	find_releases(wakeups, &all);
	if (all.count && !recording_sees_wakeups(rec) &&
	    (recording_has_every_wait(rec) || *recording_info(rec, "span-over")))
		contenders_infer_holders(rec, &all);
	divide(wakeups, &all, tenures);
	vec_sort(tenures, compare_tenures);
	vec_deinit(&all);
}

struct hold tenures_at(const tenure_vec *tenures, u32 object, u64 time)
{
	struct tenure now = { object, { .end = time } };
	size_t past = vec_count_leading(tenure, tenures, compare_tenures(tenure, &now) <= 0);
	struct hold between = { .end = ~0ULL };

	if (past < tenures->count && tenures->at[past].object == object) {
		if (tenures->at[past].hold.start <= time)
			return tenures->at[past].hold;
		between.end = tenures->at[past].hold.start;
	}
	if (past && tenures->at[past - 1].object == object)
		between.start = tenures->at[past - 1].hold.end;
	return between;
}
