// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/wakeups.h"
#include "util/sort.h"

/* A thread that is preempted more often than this between two sleeps has long forgotten the first. */
#define MAX_PREEMPTIONS 8

static int compare_wakeups(const void *left, const void *right)
{
	const struct wakeup *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time);
}

static u64 time_of(const void *wakeup, const void *context)
{
	return ((const struct wakeup *)wakeup)->time;
}

static u64 thread_of(const void *item, const void *context)
{
	const struct wakeup *wakeup = item;

	return (u64)wakeup->scope << 32 | wakeup->tid;
}

/* As compare_wakeups() has it. */
static void sort_wakeups(wakeup_vec *list)
{
	vec_sort_by_key(list, time_of, NULL);
	vec_sort_by_key(list, thread_of, NULL);
}

static const void *latest_before(const wakeup_vec *list, u32 scope, u32 tid, u64 time)
{
	struct wakeup wanted = { scope, tid, time, NULL };
	size_t low = vec_count_leading(wakeup, list, compare_wakeups(wakeup, &wanted) < 0);

	return low && list->at[low - 1].scope == scope && list->at[low - 1].tid == tid ?
		       list->at[low - 1].what :
		       NULL;
}

static void add_exit(struct wakeups *wakeups, const struct programs *programs,
		     const struct task_event *event)
{
	const struct program *all = programs->all.at;
	u32 process = all[programs_find(programs, event->pid, event->time)].process;
	u32 waiter = event->flags & TASK_PROCESS_ENDS ? all[all[process].parent].pid : event->pid;

	*vec_push(&wakeups->exits) = (struct wakeup){ 0, waiter, event->time, event };
}

/* The run of sleeps, at the end of a process, that one thread ended. */
struct last_wakeups {
	u32 waker;
	u32 object;   /* of the latest */
	bool several; /* they have more than one object */
	u64 since;    /* the last time that anything else went on in the process */
};

static bool is_last_sleep(const struct wakeups *wakeups, const struct wait *wait)
{
	const struct wait *next = wakeups_next_sleep(wakeups, wait);

	/* On its way out, a thread may still sleep inside the kernel. */
	return !next || (!(next->flags & WAIT_UNFINISHED) &&
			 (!next->object || wait_kind(wakeups->rec, next) == OBJECT_KERNEL_LOCK));
}

static int latest_ready_first(const void *left, const void *right)
{
	return COMPARE(((const struct wakeup *)right)->time, ((const struct wakeup *)left)->time);
}

/* An exit or a fatal signal wakes all of a process's threads at once, whatever they sleep on. */
static void find_killed(struct wakeups *wakeups, const struct programs *programs)
{
	const struct recording *rec = wakeups->rec;
	auto_free struct last_wakeups *lasts = xcalloc_array(programs->all.count, sizeof(*lasts));
	wakeup_vec sleeps = {};

	vec_for_each(wait, &rec->waits) {
		u32 program = programs->of_account[wait->account];

		if (wait->syscall && wait_kind(rec, wait) != OBJECT_KERNEL_LOCK &&
		    programs->all.at[program].exited &&
		    wait->ready + LONGEST_EXIT >= programs->all.at[program].end)
			*vec_push(&sleeps) = (struct wakeup){ .time = wait->ready, .what = wait };
	}
	vec_sort(&sleeps, latest_ready_first);
	vec_for_each(sleep, &sleeps) {
		const struct wait *wait = sleep->what;
		struct last_wakeups *last = &lasts[programs->of_account[wait->account]];

		if (wait->ready <= last->since)
			continue;
		if (!wait->waker_tid || (last->waker && last->waker != wait->waker_tid) ||
		    !is_last_sleep(wakeups, wait)) {
			last->since = wait->ready;
			continue;
		}
		last->several |= last->waker && last->object != wait->object;
		last->waker = wait->waker_tid;
		last->object = wait->object;
	}
	vec_for_each(sleep, &sleeps) {
		const struct wait *wait = sleep->what;
		const struct last_wakeups *last = &lasts[programs->of_account[wait->account]];

		if (last->several && wait->ready > last->since)
			map_set(&wakeups->killed, wait_number(rec, wait), true);
	}
	vec_deinit(&sleeps);
}

void wakeups_init(struct wakeups *wakeups, const struct recording *rec,
		  const struct programs *programs)
{
	*wakeups = (struct wakeups){ .rec = rec };
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];

		if (account->labelled)
			*vec_push(&wakeups->waits) =
				(struct wakeup){ account->label.scope, account->label.tid,
						 wait->resumed, wait };
	}
	vec_for_each(account, &rec->accounts)
		if (account->labelled)
			*vec_push(&wakeups->accounts) =
				(struct wakeup){ account->label.scope, account->label.tid,
						 account->label.opened, account };
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			add_exit(wakeups, programs, event);
	sort_wakeups(&wakeups->waits);
	sort_wakeups(&wakeups->accounts);
	sort_wakeups(&wakeups->exits);
	vec_for_each(wait, &rec->open_waits) {
		const struct account_label *thread = wait_thread(rec, wait);

		if (rec->accounts.at[wait->account].labelled)
			map_set_pointer(&wakeups->open, (u64)thread->scope << 32 | thread->tid,
					wait);
	}
	find_killed(wakeups, programs);
}

void wakeups_deinit(struct wakeups *wakeups)
{
	vec_deinit(&wakeups->waits);
	vec_deinit(&wakeups->accounts);
	vec_deinit(&wakeups->exits);
	map_deinit(&wakeups->open);
	map_deinit(&wakeups->killed);
}

const struct wait *wakeups_wait(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time)
{
	return latest_before(&wakeups->waits, scope, tid, time);
}

const struct account *wakeups_account(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time)
{
	return latest_before(&wakeups->accounts, scope, tid, time);
}

const struct wait *wakeups_last_sleep(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time)
{
	for (int i = 0; i <= MAX_PREEMPTIONS; i++) {
		const struct wait *wait = wakeups_wait(wakeups, scope, tid, time);

		if (!wait || wait->reason != WPLAT_REASON_RUNNABLE)
			return wait;
		time = wait->resumed;
	}
	return NULL;
}

const struct wait *wakeups_next_wait(const struct wakeups *wakeups, u32 scope, u32 tid, u64 time)
{
	const wakeup_vec *list = &wakeups->waits;
	struct wakeup now = { scope, tid, time, NULL };
	size_t past = vec_count_leading(wakeup, list, compare_wakeups(wakeup, &now) <= 0);
	const struct wait *open;

	if (past < list->count && list->at[past].scope == scope && list->at[past].tid == tid)
		return list->at[past].what;
	open = map_get_pointer(&wakeups->open, (u64)scope << 32 | tid);
	return open && open->resumed > time ? open : NULL;
}

const struct wait *wakeups_next_sleep(const struct wakeups *wakeups, const struct wait *wait)
{
	const struct account_label *thread = wait_thread(wakeups->rec, wait);

	for (int i = 0; i <= MAX_PREEMPTIONS; i++) {
		wait = wakeups_next_wait(wakeups, thread->scope, thread->tid, wait->resumed);
		if (!wait || wait->reason != WPLAT_REASON_RUNNABLE || wait->flags & WAIT_UNFINISHED)
			return wait;
	}
	return NULL;
}

u32 wakeups_just_ended(const struct wakeups *wakeups, const struct wait *wait, u64 *time)
{
	u32 pid = wakeups->rec->accounts.at[wait->account].label.pid;
	const struct task_event *exit = latest_before(&wakeups->exits, 0, pid, wait->resumed);

	if (!exit || exit->time < wait->left || exit->time + LONGEST_EXIT < wait->resumed)
		return 0;
	*time = exit->time;
	return exit->tid;
}

/* The perf engine sees no wake-up. A thread that has just ended stands in. */
u32 wakeups_waker(const struct wakeups *wakeups, const struct wait *wait, u64 *time)
{
	u32 scope = wakeups->rec->accounts.at[wait->account].label.scope;
	u64 when = wait->ready;
	u32 tid = wait->reason == WPLAT_REASON_UNKNOWN ? wakeups_just_ended(wakeups, wait, &when) :
							 wait->waker_tid;

	if (!tid || !wakeups_account(wakeups, scope, tid, when))
		return 0;
	*time = when;
	return tid;
}

/* A runtime that exits wakes its idle threads, and then joins them. */
u32 wakeups_joiner(const struct wakeups *wakeups, const struct wait *wait, const struct wait *join,
		   u64 *time)
{
	const struct account *accounts = wakeups->rec->accounts.at;
	const struct account_label *joiner = &accounts[join->account].label;

	if (wait->reason != WPLAT_REASON_UNKNOWN ||
	    joiner->pid != accounts[wait->account].label.pid || wait->left >= join->left ||
	    wait->resumed > join->left + LONGEST_EXIT || join->left > wait->resumed + LONGEST_EXIT)
		return 0;
	*time = MIN(join->left, wait->ready);
	return joiner->tid;
}
