/* SPDX-License-Identifier: GPL-2.0-only */
/* Evaluates the DWARF expressions of unwind rules, which libdw decodes but keeps no way to run. */
#ifndef WPLAT_SYMBOLS_EXPRESSION_H
#define WPLAT_SYMBOLS_EXPRESSION_H

#include "symbols/cfi.h"

/* A thread at one frame, with as much of its stack as the sample holds. */
struct machine {
	u64 regs[ARCH_NR_REGS];
	u64 frame_address;
	u64 stack_start;
	const u8 *stack;
	u64 stack_size;
};

static inline bool machine_read(const struct machine *machine, u64 address, u64 *value)
{
	u64 offset = address - machine->stack_start;

	if (offset >= machine->stack_size || machine->stack_size - offset < sizeof(*value))
		return false;
	memcpy(value, machine->stack + offset, sizeof(*value));
	return true;
}

/* If @is_location, the result is the value that is kept there. */
bool expression_evaluate(const struct machine *machine, const Dwarf_Op *operations, size_t count,
			 bool is_location, u64 *result);

#endif
