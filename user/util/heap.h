/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary heap of numbers, with the least key on top. Equal keys go by their numbers. */
#ifndef WPLAT_UTIL_HEAP_H
#define WPLAT_UTIL_HEAP_H

#include "util/base.h"

struct heap_item {
	double key;
	u32 value;
};

/* All zeros is an empty one. The top is ->at[0]. */
typedef VEC(struct heap_item) item_heap;

static inline bool heap_item_precedes(struct heap_item a, struct heap_item b)
{
	return a.key < b.key || (a.key == b.key && a.value < b.value);
}

static inline void heap_push(item_heap *heap, double key, u32 value)
{
	struct heap_item item = { key, value };
	size_t at = heap->count;

	vec_push(heap)->value = value;
	for (; at && heap_item_precedes(item, heap->at[(at - 1) / 2]); at = (at - 1) / 2)
		heap->at[at] = heap->at[(at - 1) / 2];
	heap->at[at] = item;
}

/* It must not be empty. */
static inline u32 heap_pop(item_heap *heap)
{
	struct heap_item item = heap->at[--heap->count];
	u32 top = heap->at[0].value;
	size_t at = 0;

	for (size_t below; (below = 2 * at + 1) < heap->count; at = below) {
		below += below + 1 < heap->count &&
			 heap_item_precedes(heap->at[below + 1], heap->at[below]);
		if (!heap_item_precedes(heap->at[below], item))
			break;
		heap->at[at] = heap->at[below];
	}
	heap->at[at] = item;
	return top;
}

#endif
