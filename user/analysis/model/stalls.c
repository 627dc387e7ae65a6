// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/stalls.h"
#include "util/sort.h"

/* A moment is this long, or a tenth of the sleep before it. */
#define MOMENT NS_PER_MS
/* Where no reason is known, sleeps that are longer, and within a fifth, are taken for a timer's. */
#define REGULAR 5

struct finder {
	const struct recording *rec;
	const struct wakeups *wakeups;
	const struct programs *programs;
	struct stalls *stalls;
	bool has_every_sleep;
	bool *woke;	  /* by wait: its thread woke another before it next slept */
	struct map exits; /* by thread: the time of its last */
	VEC(const struct wait *) latest_first;
	/* Of the scope in hand, going back in time. */
	VEC(const struct wait *) sleepers; /* the next to wake is on top */
	struct map series_ends;		   /* by thread: when it next does more than tick */
	u64 gap_start;			   /* of the next gap */
	u64 gap_end;
};

static bool is_soon_after(const struct finder *finder, const struct wait *wait, u64 time)
{
	return time <= wait->resumed + MAX(MOMENT, sleep_length(finder->rec, wait) / 10);
}

/* Whether @next followed at once. Time for which the thread was preempted does not count. */
static bool sleeps_again(const struct finder *finder, const struct wait *wait,
			 const struct wait *next)
{
	const struct account_label *thread = wait_thread(finder->rec, wait);
	u64 preempted = 0;

	if (!next || next->left < wait->resumed || finder->woke[wait_number(finder->rec, wait)])
		return false;
	for (const struct wait *at = wait;
	     (at = wakeups_next_wait(finder->wakeups, thread->scope, thread->tid, at->resumed)) &&
	     at != next;)
		preempted += at->resumed - MAX(at->left, wait->resumed);
	return is_soon_after(finder, wait, next->left - MIN(preempted, next->left));
}

static bool is_timed(const struct recording *rec, const struct wait *wait, const struct wait *other)
{
	u64 a, b;

	if (wait->reason != WPLAT_REASON_UNKNOWN || wait->flags & WAIT_UNFINISHED)
		return wait->reason == WPLAT_REASON_TIMER;
	if (strstr(recording_string(rec, wait->syscall), "nanosleep"))
		return true;
	if (!other || (wait->object && wait_kind(rec, wait) != OBJECT_CONDITION &&
		       wait_kind(rec, wait) != OBJECT_FUTEX))
		return false;
	a = sleep_length(rec, wait);
	b = sleep_length(rec, other);
	return MIN(a, b) >= MOMENT && MAX(a, b) - MIN(a, b) < MAX(a, b) / REGULAR;
}

static const struct wait *sleep_before(const struct finder *finder, const struct wait *wait)
{
	const struct account_label *thread = wait_thread(finder->rec, wait);

	return wakeups_last_sleep(finder->wakeups, thread->scope, thread->tid, wait->resumed);
}

/* Whether @next is the same sleep over again. */
static bool repeats(const struct finder *finder, const struct wait *wait, const struct wait *next)
{
	return wait && next && is_timed(finder->rec, wait, next) &&
	       sleeps_again(finder, wait, next) &&
	       (is_timed(finder->rec, next, wait) || (wait->stack && wait->stack == next->stack));
}

/* The last tick of a series is followed by a sleep that was cut short, or that is not recorded. */
static bool is_last_tick(const struct finder *finder, const struct wait *wait,
			 const struct wait *next)
{
	u64 exit = map_get(&finder->exits, wait_thread(finder->rec, wait)->tid);

	if (!finder->has_every_sleep)
		return is_soon_after(finder, wait, finder->gap_start) &&
		       (!exit || exit >= finder->gap_end);
	return sleeps_again(finder, wait, next) &&
	       (next->flags & WAIT_UNFINISHED || !wakeups_next_sleep(finder->wakeups, next));
}

/* Without wake-ups, a helper that is ended with its process seems to wake by itself, and exit. */
static bool is_ended_with_process(const struct finder *finder, const struct wait *wait)
{
	const struct account_label *thread = wait_thread(finder->rec, wait);
	const struct program *program =
		&finder->programs->all.at[finder->programs->of_account[wait->account]];

	return wait->reason == WPLAT_REASON_UNKNOWN && thread->tid != thread->pid &&
	       program->exited && program->end <= wait->resumed + LONGEST_EXIT;
}

static bool is_tick(const struct finder *finder, const struct wait *wait, const struct wait *next)
{
	const struct wait *before = sleep_before(finder, wait);

	if (repeats(finder, wait, next))
		return true;
	if (!before)
		return false;
	if (!next && finder->has_every_sleep)
		return is_ended_with_process(finder, wait) && sleeps_again(finder, before, wait) &&
		       is_timed(finder->rec, before, sleep_before(finder, before));
	return repeats(finder, before, wait) && is_timed(finder->rec, wait, before) &&
	       is_last_tick(finder, wait, next);
}

/* A thread that another of its scope woke was only waiting for that one. */
static bool was_waited_for(const struct finder *finder, const struct wait *wait)
{
	u64 time;

	return (finder->has_every_sleep || wait->gap_ns > wait->resumed - wait->ready) &&
	       !wakeups_waker(finder->wakeups, wait, &time);
}

/* The gap goes to the first thread to wake in earnest, which may be the one that ticked. */
static void find_owner(struct finder *finder, const struct wait *tick, const struct wait *next)
{
	u64 series_end = map_get(&finder->series_ends, wait_thread(finder->rec, tick)->tid);
	const struct wait *owner = NULL;

	while (!owner && finder->sleepers.count) {
		owner = finder->sleepers.at[finder->sleepers.count - 1];
		if (sleep_start(finder->rec, owner) >= tick->resumed) {
			finder->sleepers.count--;
			owner = NULL;
		}
	}
	if (!owner || (series_end && series_end <= owner->resumed))
		return;
	/* Without wake-ups, one that follows at once may have been woken by this one. */
	if (tick->reason == WPLAT_REASON_UNKNOWN && !(owner->flags & WAIT_UNFINISHED) &&
	    (!next || owner->resumed <= next->left + MOMENT) &&
	    is_soon_after(finder, tick, owner->resumed))
		return;
	map_set_pointer(&finder->stalls->owners, wait_number(finder->rec, tick), owner);
}

/* Returns whether it is a tick. */
static bool take_timed_sleep(struct finder *finder, const struct wait *wait)
{
	size_t number = wait_number(finder->rec, wait);
	const struct wait *next;

	if (wait->reason != WPLAT_REASON_TIMER && wait->reason != WPLAT_REASON_UNKNOWN)
		return false;
	next = wakeups_next_sleep(finder->wakeups, wait);
	if (is_tick(finder, wait, next)) {
		finder->stalls->is_tick[number] = true;
		if (wait->gap_ns)
			find_owner(finder, wait, next);
		return true;
	}
	/* One long turn of a heartbeat does not make it the thread that was waited for. */
	if (is_timed(finder->rec, wait, sleep_before(finder, wait)) &&
	    (finder->woke[number] || !next || !is_timed(finder->rec, next, wait)))
		map_set(&finder->series_ends, wait_thread(finder->rec, wait)->tid, wait->resumed);
	return false;
}

/* How likely an open wait is to be what holds its scope up. At 0 it may be waiting for the scope. */
static int suspicion(const struct finder *finder, const struct wait *wait)
{
	switch (wait_kind(finder->rec, wait)) {
	case OBJECT_MUTEX:
	case OBJECT_RWLOCK:
	case OBJECT_FILE_LOCK:
	case OBJECT_KERNEL_LOCK:
		return 4;
	case OBJECT_FILE:
	case OBJECT_RECLAIM:
	case OBJECT_IO_THROTTLE:
		return 3;
	case OBJECT_PIPE:
	case OBJECT_SOCKET:
		return wait->holder_tid && wakeups_account(finder->wakeups,
							   wait_thread(finder->rec, wait)->scope,
							   wait->holder_tid, ~0ULL) ?
			       0 :
			       2;
	case OBJECT_OTHER:
		return !!wait->object;
	default:
		return 0;
	}
}

static const struct wait *listed_wait(const void *item)
{
	return *(const struct wait *const *)item;
}

static int compare_open_waits(const void *left, const void *right, void *finder)
{
	const struct wait *a = listed_wait(left), *b = listed_wait(right);

	return COMPARE(suspicion(finder, a), suspicion(finder, b)) ?:
		       COMPARE(a->left, b->left)		   ?:
		       COMPARE(b->resumed, a->resumed)		   ?:
								     COMPARE(b, a);
}

static u64 time_from_end(const void *item, const void *context)
{
	return ~listed_wait(item)->resumed;
}

static u64 scope_of(const void *item, const void *rec)
{
	return wait_thread(rec, listed_wait(item))->scope;
}

/*
 * By scope; the open waits, with the most suspect last; then the others, from the latest back.
 * They come by their numbers, from the highest down.
 */
static void sort_waits(struct finder *finder)
{
	size_t nr_open =
		vec_count_leading(each, &finder->latest_first, (*each)->flags & WAIT_UNFINISHED);
	const struct wait **waits = finder->latest_first.at;

	if (!waits)
		return;
	qsort_r(waits, nr_open, sizeof(const struct wait *), compare_open_waits, finder);
	sort_by_key(waits + nr_open, finder->latest_first.count - nr_open,
		    sizeof(const struct wait *), time_from_end, NULL);
	sort_by_key(waits, finder->latest_first.count, sizeof(const struct wait *), scope_of,
		    finder->rec);
}

static void turn_to_scope(struct finder *finder, const struct scope *scope)
{
	finder->sleepers.count = 0;
	map_clear(&finder->series_ends);
	finder->gap_end = scope_end(scope);
	finder->gap_start = finder->gap_end - MIN(scope->open_gap_ns, scope->elapsed_ns);
}

static void go_back(struct finder *finder)
{
	const struct recording *rec = finder->rec;
	u32 scope = ~0U;

	vec_for_each(each, &finder->latest_first) {
		const struct wait *wait = *each;

		if (wait_thread(rec, wait)->scope != scope) {
			scope = wait_thread(rec, wait)->scope;
			turn_to_scope(finder, &rec->scopes.at[scope]);
		}
		if (wait->flags & WAIT_UNFINISHED ?
			    wait_outlasts(rec, wait) && suspicion(finder, wait) > 0 :
			    sleep_length(rec, wait) && !take_timed_sleep(finder, wait) &&
				    was_waited_for(finder, wait))
			*vec_push(&finder->sleepers) = wait;
		if (wait->gap_ns) {
			finder->gap_end = wait->resumed;
			finder->gap_start = wait->resumed - MIN(wait->gap_ns, wait->resumed);
		}
	}
}

/* The last gap goes to the most suspect of the open waits, and to a heartbeat's if there is no other. */
static void find_ends(const struct finder *finder)
{
	vec_for_each(each, &finder->latest_first) {
		const struct account_label *thread = wait_thread(finder->rec, *each);
		const struct wait **end = &finder->stalls->at_ends[thread->scope];

		if (wait_outlasts(finder->rec, *each) &&
		    (!*end || suspicion(finder, *each) ||
		     !stalls_ticked_before(finder->stalls, thread->scope, thread->tid, ~0ULL)))
			*end = *each;
	}
}

static void gather(struct finder *finder)
{
	const struct recording *rec = finder->rec;

	for (size_t number = waits_count(rec); number--;) {
		const struct wait *wait = wait_at(rec, number), *wakers;

		if (!rec->accounts.at[wait->account].labelled)
			continue;
		*vec_push(&finder->latest_first) = wait;
		wakers = wait->waker_tid ?
				 wakeups_last_sleep(finder->wakeups, wait_thread(rec, wait)->scope,
						    wait->waker_tid, wait->ready) :
				 NULL;
		if (wakers)
			finder->woke[wait_number(rec, wakers)] = true;
	}
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			map_set(&finder->exits, event->tid, event->time);
	sort_waits(finder);
}

struct stalls *stalls_create(const struct wakeups *wakeups, const struct programs *programs)
{
	const struct recording *rec = wakeups->rec;
	auto_free bool *woke = xcalloc_array(waits_count(rec), sizeof(bool));
	struct stalls *stalls = xnew(struct stalls);
	struct finder finder = {
		rec, wakeups, programs, stalls, recording_says(rec, "off-cpu", "yes"), .woke = woke
	};

	stalls->wakeups = wakeups;
	stalls->is_tick = xcalloc_array(waits_count(rec), sizeof(bool));
	stalls->at_ends = xcalloc_array(rec->scopes.count, sizeof(const struct wait *));
	gather(&finder);
	go_back(&finder);
	find_ends(&finder);
	vec_deinit(&finder.latest_first);
	vec_deinit(&finder.sleepers);
	map_deinit(&finder.exits);
	map_deinit(&finder.series_ends);
	return stalls;
}

void stalls_destroy(struct stalls *stalls)
{
	if (!stalls)
		return;
	free(stalls->is_tick);
	free(stalls->at_ends);
	map_deinit(&stalls->owners);
	free(stalls);
}

bool stalls_ticked_before(const struct stalls *stalls, u32 scope, u32 tid, u64 time)
{
	const struct wait *wait = wakeups_last_sleep(stalls->wakeups, scope, tid, time);

	return wait && stalls->is_tick[wait_number(stalls->wakeups->rec, wait)];
}
