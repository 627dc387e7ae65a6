/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a copied user stack. */
#ifndef WPLAT_SYMBOLS_UNWIND_H
#define WPLAT_SYMBOLS_UNWIND_H

#include "symbols/spaces.h"

struct machine;

/* What a runtime knows of the frames of its generated code. */
struct unwind_helper {
	/* Moves to the caller's frame, or returns false. With @exact the pc is no return address. */
	bool (*step)(struct unwind_helper *helper, struct machine *machine, bool exact);
};

/*
 * Appends an address inside each frame's code, innermost first, at most @limit of them. @regs are
 * as in a sample, and @helper may be NULL. Returns whether it reached the thread's entry point.
 */
bool unwind_stack(u32 pid, const struct space *space, const u64 *regs, const void *stack,
		  size_t stack_size, size_t limit, struct unwind_helper *helper,
		  u64_vec *addresses);

#endif
