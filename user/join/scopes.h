/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins scopes: by number within a run, and by name from one run to the next. */
#ifndef WPLAT_JOIN_SCOPES_H
#define WPLAT_JOIN_SCOPES_H

#include "join/joiner.h"

struct joined_scope {
	u32 name; /* in the table of names */
	u64 began;
	u64 until;
	u64 open_gap_ns;
	u64 earlier_gap_ns; /* the open gap that it had before the segment in hand */
	bool has_time;
	bool after_gap; /* a gap in the recording came after its latest time */
};

/* All zeros is empty. A scope's number is its index. */
struct joined_scopes {
	VEC(struct joined_scope) all;
	struct interner names;
	struct map by_number; /* of this run; this and the next give an index + 1 */
	struct map by_name;   /* those of earlier runs that this one has not taken up */
	bool are_split;	      /* in the latest segment, as is the next */
	bool are_processes;
};

/* Call it before the first segment of each piece. */
void joined_scopes_begin_piece(struct joined_scopes *scopes, const struct piece *piece);
/* Writes the time of the segment's scopes, and fills in the joiner's ->scopes. */
void joined_scopes_take(struct joined_scopes *scopes, struct joiner *joiner);
void joined_scopes_deinit(struct joined_scopes *scopes);

#endif
