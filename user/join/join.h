/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one ordinary recording from a folder's segments. It holds one of them in memory at a time. */
#ifndef WPLAT_JOIN_JOIN_H
#define WPLAT_JOIN_JOIN_H

#include "join/folder.h"
#include "join/infos.h"

/* All zeros is empty. */
struct join_summary {
	struct joined_infos infos;
	u32 foreign_type; /* of a record that was left out, or 0 */
};

/*
 * Writes the segments that a stretch of the folder's clock needs to @fd. If the plan is stale
 * afterwards, what was written is of no use: plan again, and start afresh.
 */
struct error *join_segments(struct folder *folder, u64 from, u64 to, int fd,
			    struct join_summary *summary);
void join_summary_deinit(struct join_summary *summary);

#endif
