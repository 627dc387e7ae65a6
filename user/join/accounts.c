// SPDX-License-Identifier: GPL-2.0-only
#include "join/accounts.h"
#include "store/segment_name.h"

struct account_joiner {
	struct joined_accounts *accounts;
	struct joiner *joiner;
};

static u32 find_or_add(struct joined_accounts *accounts, u64 id)
{
	if (!map_get(&accounts->by_id, id)) {
		*vec_push(&accounts->all) = (struct joined_account){};
		map_set(&accounts->by_id, id, accounts->all.count);
	}
	return map_get(&accounts->by_id, id);
}

static void label_once(struct joined_accounts *accounts, struct writer *writer, u32 place,
		       struct account_label label)
{
	label.id = accounts->nr_earlier + place;
	if (!accounts->all.at[place - 1].labelled)
		writer_account(writer, &label);
	accounts->all.at[place - 1].labelled = true;
}

static struct account_label join_label(struct joiner *joiner, const struct account *account)
{
	struct account_label label = copier_label(&joiner->copier, &account->label);

	label.scope = joiner->scopes.at[label.scope];
	label.opened = joiner_time(joiner, label.opened ?: joiner->piece->cause != BREAK_START);
	return label;
}

/* The number of the segment's account. It is written when it is first needed. */
static u64 number_of(struct joined_accounts *accounts, struct joiner *joiner, size_t index)
{
	const struct account *account = &joiner->rec->accounts.at[index];
	u32 *place = &accounts->of_segment.at[index];

	if (!*place) {
		*place = find_or_add(accounts, account->label.id);
		if (account->labelled)
			label_once(accounts, joiner->writer, *place, join_label(joiner, account));
	}
	return accounts->nr_earlier + *place;
}

static struct wplat_waits *sums_of(struct joined_accounts *accounts, size_t index)
{
	struct joined_account *account = &accounts->all.at[accounts->of_segment.at[index] - 1];

	account->waits = account->waits ?: xnew(struct wplat_waits);
	return account->waits;
}

static void add_waits(struct wplat_waits *sum, const struct wplat_waits *more)
{
	for (int reason = 0; reason < WPLAT_NR_REASONS; reason++)
		sum->gap_ns[reason] += more->gap_ns[reason];
	for (int k = 0; k < WPLAT_NR_DELAYS; k++)
		sum->delays[k] += more->delays[k];
	sum->delay_ns += more->delay_ns;
	sum->longest_delay_ns = MAX(sum->longest_delay_ns, more->longest_delay_ns);
	if (*more->waker_comm)
		memcpy(sum->waker_comm, more->waker_comm, sizeof(sum->waker_comm));
}

static bool only_slept(const struct account *account)
{
	return account->label.id >> 49 == 1;
}

static void take_totals(struct joined_accounts *accounts, struct joiner *joiner, size_t index)
{
	const struct account *account = &joiner->rec->accounts.at[index];
	u64 number = number_of(accounts, joiner, index);
	struct weight *lost = &accounts->all.at[accounts->of_segment.at[index] - 1].lost;

	weight_add(lost, account->lost);
	if (account->labelled)
		writer_account_time(joiner->writer, number, account->total, *lost);
	if (account->waits) {
		struct wplat_waits waits = copier_account_waits(&joiner->copier, account);

		add_waits(sums_of(accounts, index), &waits);
	}
}

static void take_sample(const struct sample *sample, u32 event, const u64 *counts, u32 nr_counts,
			void *context)
{
	struct account_joiner *both = context;
	struct sample copy = *sample;

	copy.account = number_of(both->accounts, both->joiner, sample->account);
	copy.time = joiner_time(both->joiner, sample->time);
	copier_write_sample(&both->joiner->copier, copy, event, counts, nr_counts);
}

static struct wait join_wait(struct joiner *joiner, const struct wait *wait)
{
	struct wait copy = copier_wait(&joiner->copier, wait);

	if (wait->left && wait->left < joiner->piece->began)
		copy.flags |= WAIT_BEGAN_BEFORE;
	/* Its scope may have begun in an earlier piece. */
	if (!wait->left && wait->flags & WAIT_BEGAN_BEFORE && joiner->piece->cause != BREAK_START)
		copy.left = joiner->piece->began;
	copy.flags &= ~WAIT_GAP_CUT;
	copy.left = joiner_time(joiner, copy.left);
	copy.ready = joiner_time(joiner, wait->ready);
	copy.resumed = joiner_time(joiner, wait->resumed);
	return copy;
}

/* The end of a gap is runnable time, for as long as its thread was ready. */
static void lengthen_gap(struct wait *wait, struct wplat_waits *sums, u64 earlier_ns)
{
	u64 delay = wait->resumed - wait->ready;
	u64 runnable = MIN(wait->gap_ns + earlier_ns, delay) - MIN(wait->gap_ns, delay);

	wait->gap_ns += earlier_ns;
	sums->gap_ns[WPLAT_REASON_RUNNABLE] += runnable;
	sums->gap_ns[wait->reason] += earlier_ns - runnable;
}

static void take_wait(struct joined_accounts *accounts, struct joiner *joiner,
		      const struct joined_scopes *scopes, const struct wait *wait)
{
	const struct account *account = &joiner->rec->accounts.at[wait->account];
	struct wait copy = join_wait(joiner, wait);

	copy.account = number_of(accounts, joiner, wait->account);
	if (wait->flags & WAIT_GAP_CUT && account->labelled)
		lengthen_gap(
			&copy, sums_of(accounts, wait->account),
			scopes->all.at[joiner->scopes.at[account->label.scope]].earlier_gap_ns);
	writer_wait(joiner->writer, &copy);
}

/* A segment that is cut short has no open waits. Whoever it has no sign of slept on. */
static void keep_those_asleep(struct joined_accounts *accounts, const struct recording *rec)
{
	struct map seen = {};
	size_t kept = 0;

	vec_for_each(account, &rec->accounts)
		if (account->labelled)
			map_set(&seen, account->label.tid, 1);
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_EXIT)
			map_set(&seen, event->tid, 1);
	vec_for_each(sleeper, &accounts->sleepers)
		if (!map_get(&seen, sleeper->label.tid))
			accounts->sleepers.at[kept++] = *sleeper;
	accounts->sleepers.count = kept;
	map_deinit(&seen);
}

static void take_open_waits(struct joined_accounts *accounts, struct joiner *joiner)
{
	const struct recording *rec = joiner->rec;

	if (rec->end == RECORDING_WHOLE)
		accounts->sleepers.count = 0;
	keep_those_asleep(accounts, rec);
	vec_for_each(wait, &rec->open_waits)
		if (rec->accounts.at[wait->account].labelled)
			*vec_push(&accounts->sleepers) = (struct sleeper){
				join_wait(joiner, wait),
				join_label(joiner, &rec->accounts.at[wait->account]),
			};
}

void joined_accounts_take(struct joined_accounts *accounts, struct joiner *joiner,
			  const struct joined_scopes *scopes, bool may_be_last)
{
	const struct recording *rec = joiner->rec;

	accounts->of_segment.count = 0;
	vec_reach(&accounts->of_segment, rec->accounts.count);
	for (size_t i = 0; i < rec->accounts.count; i++)
		if (!only_slept(&rec->accounts.at[i]))
			take_totals(accounts, joiner, i);
	copier_for_each_sample(&joiner->copier, take_sample,
			       &(struct account_joiner){ accounts, joiner });
	vec_for_each(wait, &rec->waits)
		take_wait(accounts, joiner, scopes, wait);
	if (may_be_last)
		take_open_waits(accounts, joiner);
}

static void forget(struct joined_accounts *accounts)
{
	vec_for_each(account, &accounts->all)
		free(account->waits);
	accounts->nr_earlier += accounts->all.count;
	accounts->all.count = accounts->sleepers.count = 0;
	map_deinit(&accounts->by_id);
}

void joined_accounts_end_piece(struct joined_accounts *accounts, struct joiner *joiner,
			       const struct joined_scopes *scopes)
{
	vec_for_each(sleeper, &accounts->sleepers) {
		u32 place = find_or_add(accounts, sleeper->label.id);
		struct wait *wait = &sleeper->wait;

		label_once(accounts, joiner->writer, place, sleeper->label);
		wait->account = accounts->nr_earlier + place;
		wait->ready = wait->resumed =
			MAX(wait->resumed, scopes->all.at[sleeper->label.scope].until);
		writer_wait(joiner->writer, wait);
	}
	for (size_t i = 0; i < accounts->all.count; i++)
		if (accounts->all.at[i].waits)
			writer_account_waits(joiner->writer, accounts->nr_earlier + i + 1,
					     accounts->all.at[i].waits);
	forget(accounts);
}

void joined_accounts_deinit(struct joined_accounts *accounts)
{
	forget(accounts);
	vec_deinit(&accounts->all);
	vec_deinit(&accounts->of_segment);
	vec_deinit(&accounts->sleepers);
}
