/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a binary has CPython's evaluation loop, which a compiler may split into several parts. */
#ifndef WPLAT_SYMBOLS_PYTHON_LOOP_H
#define WPLAT_SYMBOLS_PYTHON_LOOP_H

#include "symbols/cfi.h"

#define PYTHON_LOOP_NAME "_PyEval_EvalFrameDefault"
#define PYTHON_LOOP_MAX_PARTS 4

/* All zeros is a binary with no interpreter. */
struct python_loop {
	u32 count;
	struct {
		u64 start;
		u64 size;
	} parts[PYTHON_LOOP_MAX_PARTS];
};

/* For any function's symbol. */
void python_loop_add(struct python_loop *loop, const char *name, u64 start, u64 size);
/* Adds the cold part of a stripped binary's loop, which only the unwind tables show. */
void python_loop_complete(struct python_loop *loop, struct cfi *cfi);

static inline bool python_loop_holds(const struct python_loop *loop, u64 address)
{
	for (u32 i = 0; i < loop->count; i++)
		if (address - loop->parts[i].start < loop->parts[i].size)
			return true;
	return false;
}

#endif
