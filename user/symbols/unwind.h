/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a copied user stack. */
#ifndef WPLAT_SYMBOLS_UNWIND_H
#define WPLAT_SYMBOLS_UNWIND_H

#include "symbols/expression.h"
#include "symbols/spaces.h"

struct machine;

/* What a runtime knows of the frames of its generated code. */
struct unwind_helper {
	/* Moves to the caller's frame, or returns false. With @exact the pc is no return address. */
	bool (*step)(struct unwind_helper *helper, struct machine *machine, bool exact);
};

/*
 * Appends an address inside each frame's code, innermost first, at most @limit of them. @regs are
 * as in a sample, which has the @nr_chained addresses that frame pointers gave just before them.
 * @helper may be NULL. Returns whether it reached the thread's entry point.
 */
bool unwind_stack(u32 pid, const struct space *space, const u64 *regs, size_t nr_chained,
		  const void *stack, size_t stack_size, size_t limit, struct unwind_helper *helper,
		  u64_vec *addresses);

/* For a thread other than the one that parses the mapped files, with binaries of its own. */
struct unwind_visitor {
	struct binary *(*binary_of)(struct unwind_visitor *visitor, const struct mapping *mapping);
	/* Sees each frame, and returns whether to go on. If not @exact, @address is within a call. */
	bool (*visit)(struct unwind_visitor *visitor, const struct mapping *mapping, u64 address,
		      const struct machine *machine, bool exact);
};

bool unwind_visit(const struct space *space, const u64 *regs, const void *stack, size_t stack_size,
		  size_t limit, struct unwind_visitor *visitor);

#endif
