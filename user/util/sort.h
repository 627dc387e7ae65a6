/* SPDX-License-Identifier: GPL-2.0-only */
/* A radix sort, for long lists whose order is that of a number. */
#ifndef WPLAT_UTIL_SORT_H
#define WPLAT_UTIL_SORT_H

#include "util/base.h"

typedef u64 sort_key(const void *item, const void *context);

/*
 * The least key first. Items with equal keys keep their order, so several keys are sorted by in
 * turn, the least significant first.
 */
void sort_by_key(void *items, size_t count, size_t size, sort_key *key, const void *context);

#define vec_sort_by_key(vec, key, context) \
	sort_by_key((vec)->at, (vec)->count, sizeof(*(vec)->at), key, context)

#endif
