/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists of numbers such as 0-3,8. */
#ifndef WPLAT_UTIL_RANGES_H
#define WPLAT_UTIL_RANGES_H

#include "util/base.h"

struct range {
	u32 first;
	u32 last;
};

typedef VEC(struct range) range_vec;

/* Adds to @ranges. Items are N, N-M or N-, between commas or white space. */
bool ranges_parse(const char *text, range_vec *ranges);
bool ranges_contain(const range_vec *ranges, u32 number);

#endif
