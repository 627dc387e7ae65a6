// SPDX-License-Identifier: GPL-2.0-only
/* A wait that reaches into the stretch is kept whole. The reader shortens it. */
#include <wplat/waits.h>

#include "cut/cutter.h"

struct wait_cutter {
	struct cutter *cutter;
	struct wplat_waits **sums; /* by account: of the waits that are kept, or NULL */
	struct map delays;	   /* those of the waits that are kept */
};

static u64 delay_key(u32 tid, u64 resumed)
{
	return map_mix(resumed) ^ tid;
}

/* A thread runs on after its exit record, so one that is all inside can have waits beyond. */
static bool is_needed(const struct cutter *cutter, const struct wait *wait)
{
	const struct account *account = &cutter->rec->accounts.at[wait->account];
	u64 start = wait->ready ?: wait->resumed;

	if (wait->left || wait->flags & WAIT_BEGAN_BEFORE)
		start = wait->left;
	start = MIN(start, wait->resumed - MIN(wait->gap_ns, wait->resumed));
	return cutter_takes_account(cutter, account) &&
	       ((start < cutter->selection->to && wait->resumed >= cutter->selection->from) ||
		selection_holds_account(cutter->selection, account));
}

static void add_to_sums(struct wplat_waits *sums, const struct wait *wait, bool with_delay)
{
	u64 delay = wait->resumed - wait->ready, runnable = MIN(wait->gap_ns, delay);

	sums->gap_ns[WPLAT_REASON_RUNNABLE] += runnable;
	sums->gap_ns[wait->reason] += wait->gap_ns - runnable;
	if (!with_delay || !wait->ready)
		return;
	sums->delay_ns += delay;
	sums->longest_delay_ns = MAX(sums->longest_delay_ns, delay);
	sums->delays[wplat_delay_bucket(delay)]++;
}

/* A report tells a waker or a holder in the scope from one outside by its having an account. */
static void keep_thread(struct cutter *cutter, const struct wait *wait, u32 tid)
{
	const struct account *account = tid ? wakeups_account(selection_wakeups(cutter->selection),
							      wait_thread(cutter->rec, wait)->scope,
							      tid, wait->resumed + 1) :
					      NULL;

	if (account)
		cutter_keep_account(cutter, account);
}

static void copy_wait(struct wait_cutter *waits, const struct wait *wait)
{
	struct cutter *cutter = waits->cutter;
	const struct account *account = &cutter->rec->accounts.at[wait->account];
	struct wait copy = copier_wait(&cutter->copier, wait);

	copy.account = cutter_keep_account(cutter, account);
	writer_wait(cutter->writer, &copy);
	keep_thread(cutter, wait, wait->waker_tid);
	keep_thread(cutter, wait, wait->holder_tid);
	if (wait->flags & WAIT_UNFINISHED)
		return;
	map_set(&waits->delays, delay_key(account->label.tid, wait->resumed), 1);
	waits->sums[wait->account] = waits->sums[wait->account] ?: xnew(struct wplat_waits);
	add_to_sums(waits->sums[wait->account], wait, recording_has_every_wait(cutter->rec));
}

/* What was only added up has no place in time, unless all of the account's life is inside. */
static void write_sums(struct wait_cutter *waits, const struct account *account)
{
	struct cutter *cutter = waits->cutter;
	struct wplat_waits whole = copier_account_waits(&cutter->copier, account);
	struct wplat_waits *sums = waits->sums[account - cutter->rec->accounts.at];

	if (selection_holds_account(cutter->selection, account))
		sums = &whole;
	if (!sums)
		return;
	for (int reason = 0; reason < WPLAT_NR_REASONS; reason++)
		sums->gap_ns[reason] = MIN(sums->gap_ns[reason], whole.gap_ns[reason]);
	writer_account_waits(cutter->writer, cutter_keep_account(cutter, account), sums);
}

void cut_waits_write(struct cutter *cutter)
{
	const struct recording *rec = cutter->rec;
	auto_free struct wplat_waits **sums = xcalloc_array(rec->accounts.count, sizeof(void *));
	struct wait_cutter waits = { cutter, .sums = sums };

	for (size_t number = 0; number < waits_count(rec); number++)
		if (is_needed(cutter, wait_at(rec, number)))
			copy_wait(&waits, wait_at(rec, number));
	vec_for_each(account, &rec->accounts) {
		if (account->waits && cutter_takes_account(cutter, account))
			write_sums(&waits, account);
		free(sums[account - rec->accounts.at]);
	}
	vec_for_each(share, &rec->delay_shares) {
		struct delay_share copy = *share;

		if (!map_get(&waits.delays, delay_key(share->tid, share->resumed)))
			continue;
		copy.behind = copier_string(&cutter->copier, share->behind);
		writer_delay_share(cutter->writer, &copy);
	}
	map_deinit(&waits.delays);
}
