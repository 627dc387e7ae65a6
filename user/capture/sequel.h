/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recorder carries from one file to the next, so that each holds only its own time. */
#ifndef WPLAT_CAPTURE_SEQUEL_H
#define WPLAT_CAPTURE_SEQUEL_H

#include <wplat/uapi.h>

#include "store/writer.h"
#include "util/map.h"

/* All zeros is the state in the first file. */
struct sequel {
	u64 file;
	struct map scopes;
	struct map losers; /* the accounts that have lost samples */
};

void sequel_deinit(struct sequel *sequel);
/* The next file begins. It forgets the scopes that have ended. */
void sequel_turn(struct sequel *sequel);

void sequel_name_scope(struct sequel *sequel, u32 scope, const char *name);
/* Names the scope if this file does not know it yet. Returns when it began in this file. */
u64 sequel_take_scope(struct sequel *sequel, struct writer *writer,
		      const struct wplat_record_scope *record);
/* The part of all that the account has @lost which lies in this file. */
struct weight sequel_take_loss(struct sequel *sequel, u64 account, struct weight lost);

#endif
