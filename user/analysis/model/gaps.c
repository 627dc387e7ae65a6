// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/gaps.h"

static int compare_gaps(const void *left, const void *right)
{
	return COMPARE(((const struct gap *)left)->start, ((const struct gap *)right)->start);
}

static void add_gap(gap_vec *gaps, const struct recording *rec, u32 scope, u64 length,
		    struct gap gap)
{
	if (scope_clip(rec, &rec->scopes.at[scope], length, &gap.start, &gap.end))
		*vec_push(&gaps[scope]) = gap;
}

static struct gap spent_on(const struct recording *rec, const struct wait *wait, u64 end)
{
	if (!wait)
		return (struct gap){ .end = end, .cause = CAUSE_UNKNOWN };
	return (struct gap){ .end = end,
			     .cause = cause_of(rec, wait->reason, wait->waker),
			     .comm = wait_thread(rec, wait)->comm,
			     .waker = wait->waker,
			     .object = wait->object };
}

gap_vec *gaps_create(const struct stalls *stalls)
{
	const struct recording *rec = stalls->wakeups->rec;
	gap_vec *gaps = xcalloc_array(rec->scopes.count, sizeof(*gaps));

	if (rec->weights == WEIGHTS_CPU)
		return gaps;
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		struct gap gap = { .end = wait->resumed, .comm = account->label.comm };

		if (!account->labelled || wait->gap_ns < WPLAT_LONG_GAP_NS)
			continue;
		if (wait->resumed - wait->ready < wait->gap_ns / 2)
			gap = spent_on(rec, stalls_owner(stalls, wait), wait->resumed);
		add_gap(gaps, rec, account->label.scope, wait->gap_ns, gap);
	}
	vec_for_each(idle, &rec->idle_periods)
		add_gap(gaps, rec, idle->scope, idle->end - idle->start,
			spent_on(rec, NULL, idle->end));
	for (size_t i = 0; i < rec->scopes.count; i++) {
		const struct scope *scope = &rec->scopes.at[i];

		add_gap(gaps, rec, i, scope->open_gap_ns,
			spent_on(rec, stalls->at_ends[i], scope_end(scope)));
		vec_sort(&gaps[i], compare_gaps);
	}
	return gaps;
}

void gaps_destroy(gap_vec *gaps, const struct recording *rec)
{
	for (size_t i = 0; gaps && i < rec->scopes.count; i++)
		vec_deinit(&gaps[i]);
	free(gaps);
}
