// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/run_clock.h"
#include "analysis/model/sleeps.h"

static void add_pause(struct run_clocks *clocks, u32 owner, const struct scope *scope, u64 length,
		      u64 end)
{
	struct pause pause = { owner, .end = end };

	if (scope_clip(clocks->rec, scope, length, &pause.start, &pause.end))
		*vec_push(&clocks->pauses) = pause;
}

static int compare_pauses(const void *left, const void *right)
{
	const struct pause *a = left, *b = right;

	return COMPARE(a->owner, b->owner) ?: COMPARE(a->end, b->end);
}

static void find_pauses(struct run_clocks *clocks)
{
	const struct recording *rec = clocks->rec;
	u64 paused = 0, latest = 0;

	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);
		const struct account *account = &rec->accounts.at[wait->account];
		const struct scope *scope = &rec->scopes.at[account->label.scope];
		u64 end = wait_outlasts(rec, wait) ? scope_end(scope) : wait->resumed;

		if (!account->labelled)
			continue;
		add_pause(clocks, account->label.scope, scope, wait->gap_ns, wait->resumed);
		if (clocks->by_account)
			add_pause(clocks, rec->scopes.count + wait->account, scope,
				  end - MIN(wait->left, end), end);
	}
	vec_for_each(scope, &rec->scopes)
		add_pause(clocks, scope - rec->scopes.at, scope, scope->open_gap_ns,
			  scope_end(scope));
	vec_for_each(idle, &rec->idle_periods)
		add_pause(clocks, idle->scope, &rec->scopes.at[idle->scope],
			  idle->end - idle->start, idle->end);
	vec_sort(&clocks->pauses, compare_pauses);
	vec_for_each(pause, &clocks->pauses) {
		if (!clocks->first[pause->owner + 1]++)
			paused = latest = 0;
		pause->start = MAX(pause->start, latest);
		pause->reading = pause->start - paused;
		paused += pause->end - pause->start;
		latest = pause->end;
	}
	for (size_t i = 0; i < rec->scopes.count + rec->accounts.count; i++)
		clocks->first[i + 1] += clocks->first[i];
}

/* A thread's exit, in every scope, or the opening of one of its accounts. */
struct boundary {
	u32 tid;
	u32 account; /* index + 1, or 0 for an exit */
	u64 time;
};

static int compare_boundaries(const void *left, const void *right)
{
	const struct boundary *a = left, *b = right;

	return COMPARE(a->tid, b->tid)		 ?:
		       COMPARE(b->time, a->time) ?:
						   COMPARE(b->account, a->account);
}

/* Each thread's boundaries are taken from the latest back. */
static void find_closings(struct run_clocks *clocks)
{
	const struct recording *rec = clocks->rec;
	auto_free struct boundary *next = xcalloc_array(rec->scopes.count, sizeof(*next));
	VEC(struct boundary) boundaries = {};
	struct boundary exit = {};

	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			*vec_push(&boundaries) = (struct boundary){ event->tid, 0, event->time };
	vec_for_each(account, &rec->accounts)
		if (account->labelled)
			*vec_push(&boundaries) = (struct boundary){ account->label.tid,
								    account - rec->accounts.at + 1,
								    account->label.opened };
	vec_sort(&boundaries, compare_boundaries);
	vec_for_each(boundary, &boundaries) {
		u32 scope, tid = boundary->tid;
		u64 closed;

		if (!boundary->account) {
			exit = *boundary;
			continue;
		}
		scope = rec->accounts.at[boundary->account - 1].label.scope;
		closed = MIN(scope_end(&rec->scopes.at[scope]),
			     recording_next_gap(rec, boundary->time));
		if (tid && exit.tid == tid)
			closed = MIN(closed, exit.time);
		if (tid && next[scope].tid == tid)
			closed = MIN(closed, next[scope].time);
		clocks->closed[boundary->account - 1] = closed;
		next[scope] = *boundary;
	}
	vec_deinit(&boundaries);
}

struct run_clocks *run_clocks_create(const struct recording *rec)
{
	struct run_clocks *clocks = xnew(struct run_clocks);

	clocks->rec = rec;
	clocks->by_account = recording_has_every_wait(rec);
	clocks->first = xcalloc_array(rec->scopes.count + rec->accounts.count + 1, sizeof(u32));
	clocks->closed = xcalloc_array(rec->accounts.count, sizeof(u64));
	/* Without switches, the time between two samples only looks like a gap. */
	if (rec->weights != WEIGHTS_CPU)
		find_pauses(clocks);
	find_closings(clocks);
	return clocks;
}

void run_clocks_destroy(struct run_clocks *clocks)
{
	if (!clocks)
		return;
	vec_deinit(&clocks->pauses);
	free(clocks->first);
	free(clocks->closed);
	free(clocks);
}

static struct run_clock clock_of(const struct run_clocks *clocks, size_t owner)
{
	size_t count = clocks->first[owner + 1] - clocks->first[owner];

	return (struct run_clock){ count ? clocks->pauses.at + clocks->first[owner] : NULL, count };
}

struct run_clock run_clock_of_scope(const struct run_clocks *clocks, u32 scope)
{
	return clock_of(clocks, scope);
}

struct run_clock run_clock_of_account(const struct run_clocks *clocks, u32 account)
{
	const struct recording *rec = clocks->rec;

	return clock_of(clocks, clocks->by_account ? rec->scopes.count + account :
						     rec->accounts.at[account].label.scope);
}

u64 run_clock_read(struct run_clock clock, u64 time)
{
	size_t begun = vec_count_leading(pause, &clock, pause->start <= time);

	if (!begun)
		return time;
	return clock.at[begun - 1].reading + time - MIN(clock.at[begun - 1].end, time);
}

u64 run_clock_time(struct run_clock clock, u64 reading)
{
	size_t begun = vec_count_leading(pause, &clock, pause->reading <= reading);

	return begun ? clock.at[begun - 1].end + reading - clock.at[begun - 1].reading : reading;
}
