/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the memory of a Python that goes on running. Any read may block for good. */
#ifndef WPLAT_CAPTURE_PYTHON_HEAP_H
#define WPLAT_CAPTURE_PYTHON_HEAP_H

#include <wplat/python_walk.h>

#include "util/map.h"

#define HEAP_PAGE_BYTES 4096

/* It points into itself, so it must not move. */
struct heap {
	struct wplat_python_process process; /* whose reads go through the copies of pages */
	struct wplat_python layout;
	u32 tid; /* any of its threads */
	/* Returns 0 or an errno. Only a test replaces it. */
	int (*fetch)(struct heap *heap, u64 page, u8 *to);
	bool gone;
	bool refused;
	u32 fetches_left;
	struct map page_of; /* by address: an index + 2, or 1 if it cannot be read */
	byte_vec pages;
};

void heap_init(struct heap *heap, const struct wplat_python *layout, u64 text);
void heap_deinit(struct heap *heap);
/* Between rounds: keeps the memory for its copies only if that is little. */
void heap_trim(struct heap *heap);
/* What is read from now on is no older than this call. */
void heap_refresh(struct heap *heap);
/* The page that holds @address, until the next read; or NULL. */
const u8 *heap_page(struct heap *heap, u64 address);

static inline u64 heap_word(struct heap *heap, u64 object, u32 offset)
{
	return wplat_python_word(&heap->process, object, offset);
}

#endif
