// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/expression.h"

#define MAX_DEPTH 16

struct evaluation {
	u64 values[MAX_DEPTH];
	size_t depth;
	bool failed;
};

static u64 pop(struct evaluation *state)
{
	state->failed |= !state->depth;
	return state->depth ? state->values[--state->depth] : 0;
}

static u64 reg(struct evaluation *state, const struct machine *machine, u64 number)
{
	state->failed |= number >= ARCH_NR_REGS;
	return number < ARCH_NR_REGS ? machine->regs[number] : 0;
}

static u64 binary_operation(struct evaluation *state, u8 atom)
{
	u64 right = pop(state), left = pop(state);

	switch (atom) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_shl:
		return left << (right & 63);
	case DW_OP_shr:
		return left >> (right & 63);
	case DW_OP_ge:
		return (s64)left >= (s64)right;
	case DW_OP_drop:
		return left;
	default:
		state->failed = true;
		return 0;
	}
}

/* Returns the value to push. These are the operations that PLTs, signal frames and realigned stacks use. */
static u64 operate(struct evaluation *state, const struct machine *machine,
		   const Dwarf_Op *operation)
{
	u8 atom = operation->atom;
	u64 value = 0;

	if (atom == DW_OP_call_frame_cfa)
		return machine->frame_address;
	if (atom == DW_OP_plus_uconst)
		return pop(state) + operation->number;
	if (atom == DW_OP_bregx || atom == DW_OP_regx)
		return reg(state, machine, operation->number) +
		       (atom == DW_OP_bregx ? operation->number2 : 0);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return reg(state, machine, atom - DW_OP_breg0) + operation->number;
	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return atom - DW_OP_lit0;
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return operation->number;
	if (atom == DW_OP_stack_value)
		return pop(state);
	if (atom != DW_OP_deref)
		return binary_operation(state, atom);
	if (!machine_read(machine, pop(state), &value))
		state->failed = true;
	return value;
}

bool expression_evaluate(const struct machine *machine, const Dwarf_Op *operations, size_t count,
			 bool is_location, u64 *result)
{
	u8 last = operations[count - 1].atom;
	struct evaluation state;
	u64 value;

	state.depth = 0;
	state.failed = count > MAX_DEPTH;
	for (size_t i = 0; i < count && !state.failed; i++) {
		value = operate(&state, machine, &operations[i]);
		state.values[state.depth++] = value;
	}
	value = pop(&state);
	if (state.failed)
		return false;
	if (is_location && last != DW_OP_stack_value && last != DW_OP_regx)
		return machine_read(machine, value, result);
	*result = value;
	return true;
}
