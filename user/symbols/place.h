/* SPDX-License-Identifier: GPL-2.0-only */
/* Where in the source an instruction comes from. */
#ifndef WPLAT_SYMBOLS_PLACE_H
#define WPLAT_SYMBOLS_PLACE_H

#include "util/base.h"

#define MAX_INLINE_DEPTH 128

/* One level of inlining. The strings belong to the binary. */
struct source_place {
	const char *function; /* NULL for the function that is really there */
	const char *file;     /* NULL if unknown */
	u32 line;
};

typedef VEC(struct source_place) source_place_vec;

#endif
