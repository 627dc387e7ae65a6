// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/fellows.h"

#define MAX_CANDIDATES 8
/* A candidate must be awake at so many moments, spread over the sleep. */
#define NR_MOMENTS 4

static int compare_processes(const struct account_label *a, const struct account_label *b)
{
	return COMPARE(a->scope, b->scope) ?: COMPARE(a->pid, b->pid);
}

static int compare_accounts(const void *left, const void *right)
{
	const struct account *a = *(const struct account *const *)left;
	const struct account *b = *(const struct account *const *)right;

	return compare_processes(&a->label, &b->label)		 ?:
		       COMPARE(b->total.cpu_ns, a->total.cpu_ns) ?:
								   COMPARE(a, b);
}

void fellows_init(struct fellows *fellows, const struct wakeups *wakeups)
{
	*fellows = (struct fellows){ .wakeups = wakeups };
	vec_for_each(account, &wakeups->rec->accounts)
		if (account->labelled && account->total.cpu_ns)
			*vec_push(&fellows->accounts) = account;
	if (fellows->accounts.count)
		qsort(fellows->accounts.at, fellows->accounts.count, sizeof(const struct account *),
		      compare_accounts);
	vec_for_each(event, &wakeups->rec->task_events)
		if (event->kind == TASK_EXIT)
			map_set(&fellows->exits, event->tid, event->time);
}

void fellows_deinit(struct fellows *fellows)
{
	vec_deinit(&fellows->accounts);
	map_deinit(&fellows->exits);
}

static bool is_awake(const struct fellows *fellows, const struct account_label *thread, u64 time)
{
	const struct wait *next =
		wakeups_next_wait(fellows->wakeups, thread->scope, thread->tid, time);
	u64 exit = map_get(&fellows->exits, thread->tid);

	return time > thread->opened && (!exit || time < exit) &&
	       (!next || time < next->left || time >= next->ready);
}

static bool works_through(const struct fellows *fellows, const struct account_label *thread,
			  const struct wait *wait)
{
	u64 step = (wait->ready - wait->left) / NR_MOMENTS;

	for (int i = 0; i < NR_MOMENTS; i++)
		if (!is_awake(fellows, thread, wait->left + i * step + step / 2))
			return false;
	return true;
}

u32 fellows_at_work(const struct fellows *fellows, const struct wait *wait, u64 *time)
{
	const struct recording *rec = fellows->wakeups->rec;
	const struct account_label *own = wait_thread(rec, wait);
	size_t first = vec_count_leading(each, &fellows->accounts,
					 compare_processes(&(*each)->label, own) < 0);

	if (wait->reason != WPLAT_REASON_UNKNOWN || !wait->left ||
	    (wait->syscall && !strstr(recording_string(rec, wait->syscall), "futex")))
		return 0;
	for (size_t i = first; i < MIN(first + MAX_CANDIDATES, fellows->accounts.count); i++) {
		const struct account_label *other = &fellows->accounts.at[i]->label;
		const struct wait *next;

		if (compare_processes(other, own) || !works_through(fellows, other, wait))
			continue;
		next = wakeups_next_wait(fellows->wakeups, other->scope, other->tid,
					 wait->ready - 1);
		*time = MIN(wait->ready, next				      ? next->left :
					 map_get(&fellows->exits, other->tid) ?:
										~0ULL);
		return other->tid;
	}
	return 0;
}
