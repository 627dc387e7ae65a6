// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/plain_step.h"

#define MAX_REMEMBERED 4
#define OPERAND_MASK 0x3f
#define UNCHANGED 0
#define UNDEFINED (~0ULL)

/* Of one row of the table, the columns that a plain step has. Slots are in words. */
struct row {
	u64 base;
	u64 offset;
	u64 fp_slot;
	u64 return_slot;
};

struct reading {
	struct row row;
	struct row initial;
	struct row remembered[MAX_REMEMBERED];
	size_t nr_remembered;
	u64 left; /* bytes of code from this row's start to the address */
};

static inline u64 read_distance(struct cursor *in, size_t size)
{
	u32 value = 0;

	cursor_copy(in, &value, size);
	return value;
}

static inline bool set_slot(struct row *row, u64 number, u64 slot)
{
	if (number == ARCH_REG_FP)
		row->fp_slot = slot;
	else if (number == ARCH_REG_PC)
		row->return_slot = slot;
	return number != ARCH_REG_SP && number < ARCH_NR_REGS;
}

/* Returns false for an instruction that no plain frame needs. */
static inline bool change_row(struct reading *reading, u8 code, struct cursor *in)
{
	struct row *row = &reading->row;
	u8 number = code & OPERAND_MASK;
	u64 slot;

	switch (code) {
	case DW_CFA_offset ... DW_CFA_offset + OPERAND_MASK:
		slot = cursor_short_varint(in);
		return slot != UNCHANGED && slot != UNDEFINED && set_slot(row, number, slot);
	case DW_CFA_restore ... DW_CFA_restore + OPERAND_MASK:
		return set_slot(row, number,
				number == ARCH_REG_FP ? reading->initial.fp_slot :
							reading->initial.return_slot);
	case DW_CFA_undefined:
		return set_slot(row, cursor_short_varint(in), UNDEFINED);
	case DW_CFA_def_cfa:
		row->base = cursor_short_varint(in);
		row->offset = cursor_short_varint(in);
		return true;
	case DW_CFA_def_cfa_register:
		row->base = cursor_short_varint(in);
		return true;
	case DW_CFA_def_cfa_offset:
		row->offset = cursor_short_varint(in);
		return true;
	case DW_CFA_remember_state:
		if (reading->nr_remembered == MAX_REMEMBERED)
			return false;
		reading->remembered[reading->nr_remembered++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!reading->nr_remembered)
			return false;
		*row = reading->remembered[--reading->nr_remembered];
		return true;
	case DW_CFA_GNU_args_size:
		cursor_short_varint(in);
		return true;
	default:
		return code == DW_CFA_nop;
	}
}

static inline u64 read_advance(u8 code, struct cursor *in)
{
	if (code == DW_CFA_advance_loc1)
		return read_distance(in, sizeof(u8));
	return code == DW_CFA_advance_loc2 ? read_distance(in, sizeof(u16)) :
					     read_distance(in, sizeof(u32));
}

/* Each push or pop is a short advance and a new offset, and most of a table is such pairs. */
static inline void skip_pushes(struct reading *reading, struct cursor *in)
{
	const u8 *at = in->at, *end = at + in->left;
	u64 left = reading->left, offset = reading->row.offset;

	for (u32 bytes; end - at >= (ptrdiff_t)sizeof(bytes); at += 3) {
		memcpy(&bytes, at, sizeof(bytes));
		if ((bytes & 0x80ffc0) != (DW_CFA_def_cfa_offset << 8 | DW_CFA_advance_loc) ||
		    (bytes & OPERAND_MASK) > left)
			break;
		left -= bytes & OPERAND_MASK;
		offset = at[2];
	}
	reading->left = left;
	reading->row.offset = offset;
	in->left = end - at;
	in->at = at;
}

/* Follows the instructions to the row that holds the address, or to their end. */
static bool run(struct reading *reading, struct cursor in)
{
	while (in.left) {
		u8 code = *in.at++;
		u64 distance;

		in.left--;
		if ((code & ~OPERAND_MASK) == DW_CFA_advance_loc) {
			distance = code & OPERAND_MASK;
		} else if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4) {
			distance = read_advance(code, &in);
		} else {
			if (!change_row(reading, code, &in))
				return false;
			skip_pushes(reading, &in);
			continue;
		}
		if (distance > reading->left)
			break;
		reading->left -= distance;
	}
	return !in.failed;
}

/* Nearly every function starts as a call has left it, and its CIE says so in these bytes. */
static bool run_initial(struct reading *reading, struct cursor in)
{
	static const u8 usual[] = {
		DW_CFA_def_cfa, ARCH_REG_SP, sizeof(u64), DW_CFA_offset | ARCH_REG_PC, 1,
		DW_CFA_nop,	DW_CFA_nop,
	};

	if (in.left != sizeof(usual) || memcmp(in.at, usual, sizeof(usual)) != 0)
		return run(reading, in);
	reading->row = (struct row){ .base = ARCH_REG_SP, .offset = sizeof(u64), .return_slot = 1 };
	return true;
}

struct plain_step plain_step_at(struct cfi *cfi, u64 address)
{
	struct reading reading = { .row.base = BASE_NONE };
	const struct row *row = &reading.row;
	struct cfi_program program;

	if (ARCH_REG_LINK || !cfi_find_program(cfi, address, &program) ||
	    !run_initial(&reading, program.initial))
		return (struct plain_step){};
	reading.initial = reading.row;
	reading.left = address - program.start;
	if (!run(&reading, program.own) || (row->base != ARCH_REG_SP && row->base != ARCH_REG_FP))
		return (struct plain_step){};
	if (row->return_slot == UNDEFINED)
		return (struct plain_step){ .kind = PLAIN_OUTERMOST };
	if (row->return_slot != 1 || row->fp_slot >> PLAIN_SLOT_BITS || row->offset % sizeof(u64) ||
	    (row->offset / sizeof(u64)) >> PLAIN_SIZE_BITS)
		return (struct plain_step){};
	return (struct plain_step){ row->base == ARCH_REG_SP ? PLAIN_FROM_SP : PLAIN_FROM_FP,
				    row->offset / sizeof(u64), row->fp_slot };
}
