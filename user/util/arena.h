/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for many small things that are all freed together. */
#ifndef WPLAT_UTIL_ARENA_H
#define WPLAT_UTIL_ARENA_H

#include "util/base.h"

/* NULL is an empty arena. */
struct arena;

/* It is aligned for a u64, and not initialised. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena **arena, size_t size);
void arena_destroy(struct arena *arena);

#endif
