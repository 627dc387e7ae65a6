/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recorder carries from one file to the next, so that each holds only its own time. */
#ifndef WPLAT_CAPTURE_RECORDER_ROTATION_STATE_H
#define WPLAT_CAPTURE_RECORDER_ROTATION_STATE_H

#include <wplat/uapi.h>

#include "store/writer.h"
#include "util/map.h"

/* All zeros is the state in the first file. */
struct rotation_state {
	u64 file;
	struct map scopes;
	struct map lossy_accounts; /* the accounts that have lost samples */
};

void rotation_state_deinit(struct rotation_state *state);
/* The next file begins. It forgets the scopes that have ended. */
void rotation_state_next_file(struct rotation_state *state);

void rotation_state_name_scope(struct rotation_state *state, u32 scope, const char *name);
/* Names the scope if this file does not know it yet. Returns when it began in this file. */
u64 rotation_state_take_scope(struct rotation_state *state, struct writer *writer,
			      const struct wplat_record_scope *record);
/* When the scope begins in this file, or 0 if it has had no record yet. */
u64 rotation_state_scope_start(const struct rotation_state *state, u32 scope);
const char *rotation_state_scope_name(const struct rotation_state *state, u32 scope);
/* The part of all that the account has @lost which lies in this file. */
struct weight rotation_state_take_loss(struct rotation_state *state, u64 account,
				       struct weight lost);

#endif
