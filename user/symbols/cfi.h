/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's unwind tables, and the rule that they give for each address. */
#ifndef WPLAT_SYMBOLS_CFI_H
#define WPLAT_SYMBOLS_CFI_H

#include <elfutils/libdw.h>

#include "symbols/arch.h"
#include "symbols/table.h"
#include "util/map.h"

/* A run of DWARF operations in the table's pool. */
struct expression {
	u32 first;
	u32 count;
};

/* How to get from a frame's registers to its caller's. */
struct unwind_rule {
	struct expression frame_address;
	bool outermost;
	bool signal; /* the caller was interrupted, so its address is exact */
	u8 return_register;
	u8 nr_changed;
	struct {
		u8 number;
		struct expression location;
	} changed[ARCH_NR_REGS];
};

/* All zeros is a binary with no tables. */
struct cfi {
	Dwarf_CFI *tables[2]; /* .eh_frame, and .debug_frame, which its Dwarf owns */
	struct map rule_of;   /* by address: an index + 2, or 1 if there is no rule */
	struct interner shapes;
	VEC(struct unwind_rule) rules;
	VEC(Dwarf_Op) operations;
	struct function_table functions; /* without names: one for each entry of .eh_frame */
};

/* @dwarf may be NULL. Both must outlive it, and need their files only now. */
void cfi_init(struct cfi *cfi, Elf *elf, Dwarf *dwarf);
void cfi_deinit(struct cfi *cfi);
/* NULL if no table covers it. The rule moves at the next call. */
const struct unwind_rule *cfi_rule(struct cfi *cfi, u64 address);

#endif
