/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Says which registers and stack slots the evaluation loop is about to use. The compiler keeps the
 * loop's variables now here and now there, and the other places hold what they once were.
 */
#ifndef WPLAT_SYMBOLS_PYTHON_LIVENESS_H
#define WPLAT_SYMBOLS_PYTHON_LIVENESS_H

#include "symbols/python_loop.h"
#include "util/error.h"

#define MAX_LIVE_PLACES 24

struct live_place {
	u8 reg;		/* its DWARF number */
	bool in_memory; /* at that register plus the offset */
	short offset;
};

struct live_places {
	u8 count;
	bool dispatches;		       /* it may go on to another Python instruction */
	struct live_place at[MAX_LIVE_PLACES]; /* in the order of their use */
};

struct liveness;

/* @code has the bytes of each part of @loop, end to end, and is taken over. */
struct liveness *liveness_create(const struct python_loop *loop, byte_vec code);
/* Why it will find no places, if its decoder could not be loaded; or NULL. */
const struct error *liveness_error(const struct liveness *liveness);
void liveness_destroy(struct liveness *liveness);
/* Before the instruction at @address runs. None but on x86-64. They last until the next call. */
const struct live_places *liveness_at(struct liveness *liveness, u64 address);

#endif
