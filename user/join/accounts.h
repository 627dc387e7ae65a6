/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins accounts, with their samples and waits. None goes on across a gap. */
#ifndef WPLAT_JOIN_ACCOUNTS_H
#define WPLAT_JOIN_ACCOUNTS_H

#include "join/scopes.h"

struct joined_account {
	struct weight lost;
	struct wplat_waits *waits; /* or NULL */
	bool labelled;
};

/* An open wait, which a later segment may show to have ended. All but its account is joined. */
struct sleeper {
	struct wait wait;
	struct account_label label; /* with the id that it has in its run */
};

/* All zeros is empty. */
struct joined_accounts {
	VEC(struct joined_account) all; /* of this piece */
	struct map by_id;		/* to an index + 1 */
	u64 nr_earlier;			/* an account's number is this, plus its index + 1 */
	u32_vec of_segment;		/* by the segment's index: an index + 1, or 0 */
	VEC(struct sleeper) sleepers;
};

/* Only a segment that @may_be_last to be whole in its piece has open waits of any use. */
void joined_accounts_take(struct joined_accounts *accounts, struct joiner *joiner,
			  const struct joined_scopes *scopes, bool may_be_last);
void joined_accounts_end_piece(struct joined_accounts *accounts, struct joiner *joiner,
			       const struct joined_scopes *scopes);
void joined_accounts_deinit(struct joined_accounts *accounts);

#endif
