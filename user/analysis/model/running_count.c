// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/running_count.h"

static void add_run(transition_vec *transitions, u32 scope, u64 start, u64 end)
{
	if (start >= end)
		return;
	*vec_push(transitions) = (struct transition){ scope, 1, start };
	*vec_push(transitions) = (struct transition){ scope, -1, end };
}

/* It ran whenever it did not wait, until it had used its CPU time. */
static void add_account(transition_vec *transitions, const struct run_clocks *clocks, u32 index)
{
	const struct account *account = &clocks->rec->accounts.at[index];
	const struct scope *scope = &clocks->rec->scopes.at[account->label.scope];
	struct run_clock clock = run_clock_of_account(clocks, index);
	u64 start = MAX(account->label.opened, scope->began), left = account->total.cpu_ns;

	vec_for_each(pause, &clock) {
		u64 length = MIN(MAX(pause->start, start) - start, left);

		add_run(transitions, account->label.scope, start, start + length);
		left -= length;
		start = MAX(start, pause->end);
	}
	add_run(transitions, account->label.scope, start, MIN(start + left, scope_end(scope)));
}

static int compare_transitions(const void *left, const void *right)
{
	const struct transition *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(a->time, b->time);
}

void running_count_find(const struct run_clocks *clocks, transition_vec *transitions)
{
	int running = 0;

	for (u32 i = 0; i < clocks->rec->accounts.count; i++)
		if (clocks->rec->accounts.at[i].labelled)
			add_account(transitions, clocks, i);
	vec_sort(transitions, compare_transitions);
	vec_for_each(transition, transitions)
		transition->running = running += transition->running;
}

u32 running_count_at(const transition_vec *transitions, u32 scope, u64 time, u64 *until)
{
	struct transition wanted = { scope, 0, time };
	size_t past = vec_count_leading(each, transitions, compare_transitions(each, &wanted) <= 0);

	if (past < transitions->count && transitions->at[past].scope == scope)
		*until = MIN(*until, transitions->at[past].time);
	return past ? transitions->at[past - 1].running : 0;
}
