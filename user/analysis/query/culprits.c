// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/culprits.h"

struct division {
	const struct culprits *culprits;
	struct weighted_sample part;
};

static int compare_waits(const struct delay_share *a, const struct delay_share *b)
{
	return COMPARE(a->tid, b->tid) ?: COMPARE(a->resumed, b->resumed);
}

static int compare_shares(const void *left, const void *right)
{
	const struct delay_share *a = left, *b = right;

	return compare_waits(a, b) ?: COMPARE(b->ns, a->ns) ?: COMPARE(a->behind, b->behind);
}

void culprits_init(struct culprits *culprits, struct selection *selection,
		   const struct key_list *keys, weighted_sample_visitor *visit, void *context)
{
	*culprits = (struct culprits){ .visit = visit, .context = context };
	if (key_list_has(keys, KEY_HOLDER) || key_list_has(keys, KEY_BLAMED))
		culprits->holders = selection_holders(selection);
	if (key_list_has(keys, KEY_BEHIND))
		vec_for_each(share, &selection->rec->delay_shares)
			*vec_push(&culprits->shares) = *share;
	vec_sort(&culprits->shares, compare_shares);
}

void culprits_deinit(struct culprits *culprits)
{
	vec_deinit(&culprits->shares);
}

/* Only the first part counts as a wait. */
static void give_part(struct division *division, u64 ns, u64 end)
{
	if (!ns)
		return;
	division->part.weight.wall_ns = division->part.longest_ns = ns;
	division->part.time = end;
	division->culprits->visit(&division->part, division->culprits->context);
	division->part.count = 0;
}

static void give_hold(const struct hold *hold, void *context)
{
	struct division *division = context;

	division->part.labels.holder = hold->comm;
	give_part(division, hold->end - hold->start, hold->end);
}

/* Shares have no order, so a part of a delay has them in the same proportions as the whole. */
static void give_shares(struct division *division, const struct wait *wait, u64 start, u64 end)
{
	const struct culprits *culprits = division->culprits;
	struct delay_share wanted = { wait->resumed,
				      .tid = division->part.labels.account->label.tid };
	size_t next =
		vec_count_leading(share, &culprits->shares, compare_waits(share, &wanted) < 0);
	u64 delay = wait->resumed - wait->ready, shared = 0, at = start;

	for (; next < culprits->shares.count && !compare_waits(&culprits->shares.at[next], &wanted);
	     next++) {
		u64 from = at;

		shared += MIN(culprits->shares.at[next].ns, delay - shared);
		at = start + scale(end - start, shared, delay);
		division->part.labels.behind = culprits->shares.at[next].behind;
		give_part(division, at - from, at);
	}
	division->part.labels.behind = 0;
	give_part(division, end - at, end);
}

void culprits_divide(const struct weighted_sample *sample, void *context)
{
	const struct culprits *culprits = context;
	struct division division = { culprits, *sample };
	bool is_delay = sample->labels.cause == CAUSE_RUNNABLE;
	u64 start = sample->time - sample->weight.wall_ns;

	if (sample->wait && is_delay && culprits->shares.count)
		give_shares(&division, sample->wait, start, sample->time);
	else if (sample->wait && !is_delay && culprits->holders)
		holders_for_each(culprits->holders, sample->wait, start, sample->time, give_hold,
				 &division);
	else
		culprits->visit(sample, culprits->context);
}
