/* SPDX-License-Identifier: GPL-2.0-only */
/* A selection's time, added up just far enough that an outline can be built without the samples. */
#ifndef WPLAT_ANALYSIS_PIECES_H
#define WPLAT_ANALYSIS_PIECES_H

#include "analysis/profile.h"

/* The time of one stack, in one combination of the keys that are not about code. */
struct stack_time {
	u32 context;
	u32 stack;
	u32 no_stack; /* the name that stands in if there is none */
	struct weight weight;
};

/* What a piece has apart from its stack. */
struct piece_context {
	u32 place;	     /* of its scope */
	u32 values[NR_KEYS]; /* in the order of the keys; 0 for a key of code */
	u32 comm;	     /* the name under which it was last seen, and since when */
	u64 named;
};

struct pieces {
	struct selection *selection;
	struct key_list keys;
	VEC(struct piece_context) contexts;
	VEC(struct stack_time) times;
};

/* Reads every sample. @keys cannot have time. */
void pieces_init(struct pieces *pieces, struct selection *selection, const struct key_list *keys);
void pieces_deinit(struct pieces *pieces);
/* The value of the key in that place of the list. One of code is taken at the frame of @stack. */
u32 piece_value(const struct pieces *pieces, const struct stack_time *piece, size_t place,
		u32 stack);

/* The part of its stack whose innermost frame owns its time. */
static inline u32 piece_own_stack(const struct pieces *pieces, const struct stack_time *piece)
{
	return key_list_own_stack(&pieces->keys, pieces->selection->rec, piece->stack);
}

#endif
