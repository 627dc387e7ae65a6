// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/waits.h>

#include "capture/recorder/carried_accounts.h"
#include "store/segment_name.h"

/* The kernel cannot be asked about a thread outside our PID namespace. */
#define UNKNOWN_THREAD_PATIENCE (3600 * NS_PER_S)

struct running_totals {
	struct wplat_waits waits;
	struct weight lost;
};

struct carried_account {
	u64 opened; /* 0 until its first record */
	u32 scope;
	u32 tid;
	u64 segment;   /* the latest that it was in */
	bool labelled; /* there */
	u64 seen;
	u64 gone;		      /* when it was found to be closed, or 0 */
	struct running_totals before; /* that segment */
	struct running_totals latest;
};

static struct carried_account *account_for(struct carried_accounts *accounts, u64 id)
{
	struct carried_account *account = map_get_pointer(&accounts->by_id, id);

	if (!account) {
		account = xnew(struct carried_account);
		map_set_pointer(&accounts->by_id, id, account);
		accounts->departures.nr_arrived++;
	}
	if (account->segment != accounts->rotation->file) {
		account->segment = accounts->rotation->file;
		account->labelled = false;
		account->before = account->latest;
	}
	account->seen = accounts->cut ?: clock_now();
	return account;
}

static u64 since(u64 total, u64 before)
{
	return total - MIN(total, before);
}

/* Unless the longest delay is a new record, only the histogram and the total bound it. */
static void subtract_waits(struct wplat_waits *waits, const struct wplat_waits *before)
{
	u64 bound = 0;

	for (u32 reason = 0; reason < WPLAT_NR_REASONS; reason++)
		waits->gap_ns[reason] = since(waits->gap_ns[reason], before->gap_ns[reason]);
	waits->delay_ns = since(waits->delay_ns, before->delay_ns);
	for (u32 k = 0; k < WPLAT_NR_DELAYS; k++) {
		waits->delays[k] -= before->delays[k];
		if (waits->delays[k])
			bound = k < WPLAT_NR_DELAYS - 1 ? 1ULL << (k + WPLAT_DELAY_SHIFT) : ~0ULL;
	}
	waits->longest_delay_ns = MIN(MIN(waits->longest_delay_ns, waits->delay_ns), bound);
}

bool carried_accounts_take(struct carried_accounts *accounts, struct wplat_record_account *record)
{
	struct carried_account *account = account_for(accounts, record->account);
	bool is_new = !account->labelled;

	account->labelled = true;
	account->opened = record->header.time;
	account->scope = record->scope;
	account->tid = record->tid;
	account->latest = (struct running_totals){ record->waits,
						   { record->lost_wall_ns, record->lost_cpu_ns } };
	subtract_waits(&record->waits, &account->before.waits);
	record->lost_wall_ns = since(record->lost_wall_ns, account->before.lost.wall_ns);
	record->lost_cpu_ns = since(record->lost_cpu_ns, account->before.lost.cpu_ns);
	return is_new;
}

void carried_accounts_cut_gap(struct carried_accounts *accounts, struct wait *wait)
{
	u64 start = wait->resumed - MIN(wait->gap_ns, wait->resumed), began = 0, early;
	struct carried_account *account;

	if (!wait->gap_ns || !wait->account || start >= accounts->cut)
		return;
	account = account_for(accounts, wait->account);
	if (account->opened)
		began = rotation_state_scope_start(accounts->rotation, account->scope);
	began = began ?: accounts->cut;
	if (start >= began)
		return;
	wait->flags |= WAIT_GAP_CUT;
	/* Its record came after the checkpoint that counted it. */
	if (wait->resumed <= began) {
		wait->gap_ns = 0;
		return;
	}
	early = began - start;
	wplat_waits_add_gap(&account->before.waits, early,
			    wait->ready ? since(began, wait->ready) : 0,
			    MIN(wait->reason, WPLAT_REASON_UNKNOWN));
	wait->gap_ns -= early;
}

static u64 thread_key(const struct carried_accounts *accounts,
		      const struct carried_account *account)
{
	return (u64)(accounts->split ? 0 : account->scope) << 32 | account->tid;
}

/* Nothing tells of an account's end. It has ended if its thread has, or has a later one. */
static void find_closed(struct carried_accounts *accounts)
{
	struct map latest = {};
	u64 now = clock_now();

	map_for_each(slot, &accounts->by_id) {
		const struct carried_account *account = map_slot_pointer(slot);
		u64 key = thread_key(accounts, account);

		if (account->opened > map_get(&latest, key))
			map_set(&latest, key, account->opened);
	}
	map_for_each(slot, &accounts->by_id) {
		struct carried_account *account = map_slot_pointer(slot);

		if (account->gone)
			continue;
		if (!account->tid ?
			    account->seen + UNKNOWN_THREAD_PATIENCE < now :
			    account->opened < map_get(&latest, thread_key(accounts, account)) ||
				    task_has_gone(account->tid))
			account->gone = clock_now();
		accounts->departures.nr_stayed += !account->gone;
	}
	map_deinit(&latest);
}

void carried_accounts_sweep(struct carried_accounts *accounts, u64 time)
{
	u64_vec ids = {};

	if (departures_should_ask(&accounts->departures))
		find_closed(accounts);
	map_for_each(slot, &accounts->by_id) {
		struct carried_account *account = map_slot_pointer(slot);

		if (departure_is_settled(account->gone, time)) {
			*vec_push(&ids) = slot->key;
			free(account);
		}
	}
	vec_for_each(id, &ids)
		map_set(&accounts->by_id, *id, 0);
	vec_deinit(&ids);
}

void carried_accounts_deinit(struct carried_accounts *accounts)
{
	map_for_each(slot, &accounts->by_id)
		free(map_slot_pointer(slot));
	map_deinit(&accounts->by_id);
}
