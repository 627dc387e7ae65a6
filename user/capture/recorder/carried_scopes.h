/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves the edges of a scope's idle time, so that segments do not overlap and idle scopes take little room. */
#ifndef WPLAT_CAPTURE_RECORDER_CARRIED_SCOPES_H
#define WPLAT_CAPTURE_RECORDER_CARRIED_SCOPES_H

#include <wplat/uapi.h>

#include "util/map.h"

/* All zeros is the state at the start. */
struct carried_scopes {
	u64 common_time; /* of the first scope in this checkpoint, or 0 */
	struct map
		withheld; /* by scope: the idle time that the checkpoint before left to this one */
	struct map withholding;
	byte_vec record;
};

/* @cut is when the segment began. The result lasts until the next call. */
const struct wplat_record_scope *carried_scopes_take(struct carried_scopes *scopes,
						     const struct wplat_record_scope *record,
						     u64 cut);
void carried_scopes_end_checkpoint(struct carried_scopes *scopes);
void carried_scopes_deinit(struct carried_scopes *scopes);

#endif
