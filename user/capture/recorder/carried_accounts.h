/* SPDX-License-Identifier: GPL-2.0-only */
/* An engine gives an account's waits and losses as running totals. Each segment gets its own part. */
#ifndef WPLAT_CAPTURE_RECORDER_CARRIED_ACCOUNTS_H
#define WPLAT_CAPTURE_RECORDER_CARRIED_ACCOUNTS_H

#include "capture/recorder/departures.h"
#include "capture/recorder/rotation_state.h"

/* Set the first two, and leave the rest zero. */
struct carried_accounts {
	const struct rotation_state *rotation;
	bool split; /* so a thread is in one scope at a time */
	u64 cut;    /* the time of the checkpoint that ended the segment before, or 0 */
	struct map by_id;
	struct departures departures;
};

/* Leaves only this segment's part in @record. Returns whether the account is new to the segment. */
bool carried_accounts_take(struct carried_accounts *accounts, struct wplat_record_account *record);
/* Takes from the wait's gap what lay in earlier segments, where it was the scope's open gap. */
void carried_accounts_cut_gap(struct carried_accounts *accounts, struct wait *wait);
/* After the checkpoint at @time. */
void carried_accounts_sweep(struct carried_accounts *accounts, u64 time);
void carried_accounts_deinit(struct carried_accounts *accounts);

#endif
