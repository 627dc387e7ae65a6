/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of a join share. Private to this folder. */
#ifndef WPLAT_JOIN_JOINER_H
#define WPLAT_JOIN_JOINER_H

#include "join/copier.h"
#include "join/folder.h"

struct joiner {
	struct writer *writer;
	struct copier copier;
	const struct recording *rec; /* the segment in hand */
	const struct piece *piece;
	u32_vec scopes; /* by the segment's index: the joined scope's number */
};

static inline u64 joiner_piece_start(const struct joiner *joiner)
{
	return joiner->piece->began + joiner->piece->shift;
}

/* What happened during a gap is dated from its edge. A time of 0 is an unknown one. */
static inline u64 joiner_time(const struct joiner *joiner, u64 time)
{
	const struct piece *piece = joiner->piece;

	if (!time)
		return 0;
	if (piece->cause != BREAK_START)
		time = MAX(time, piece->began);
	return (piece->is_last ? time : MIN(time, piece->ended)) + piece->shift;
}

#endif
