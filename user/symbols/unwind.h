/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a copied user stack. */
#ifndef WPLAT_SYMBOLS_UNWIND_H
#define WPLAT_SYMBOLS_UNWIND_H

#include "symbols/spaces.h"

/*
 * Appends an address inside each frame's code, innermost first, at most @limit of them. @regs are
 * as in a sample. Returns whether it reached the thread's entry point.
 */
bool unwind_stack(u32 pid, const struct space *space, const u64 *regs, const void *stack,
		  size_t stack_size, size_t limit, u64_vec *addresses);

#endif
