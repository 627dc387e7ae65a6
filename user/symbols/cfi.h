/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's unwind tables, and the rule that they give for each address. */
#ifndef WPLAT_SYMBOLS_CFI_H
#define WPLAT_SYMBOLS_CFI_H

#include <elfutils/libdw.h>

#include "symbols/arch.h"
#include "symbols/table.h"
#include "util/cursor.h"
#include "util/map.h"

#define CFI_NO_RULE 1
#define BASE_FRAME ARCH_NR_REGS
#define BASE_NONE (ARCH_NR_REGS + 1)

/* A run of DWARF operations in the table's pool. Nearly all come to a base plus an offset. */
struct expression {
	u32 first;
	u32 count;
	u32 base; /* a register, or one of the two above */
	int offset;
};

/* How to get from a frame's registers to its caller's. */
struct unwind_rule {
	struct expression frame_address;
	u32 pushed_bytes; /* if all that changes is saved this close below a simple frame address */
	bool outermost;
	bool signal; /* the caller was interrupted, so its address is exact */
	u8 return_register;
	u8 nr_changed;
	struct {
		u8 number;
		struct expression location;
	} changed[ARCH_NR_REGS];
};

struct section_bytes {
	Elf_Data *data;
	u64 address;
};

/* The instructions that make the rules of one function. */
struct cfi_program {
	u64 start;	       /* of the function */
	struct cursor initial; /* those of its CIE */
	struct cursor own;
};

/* All zeros is a binary with no tables. */
struct cfi {
	Dwarf_CFI *tables[2]; /* .eh_frame, and .debug_frame, which its Dwarf owns */
	struct map rule_of;   /* by address: an index + 2, or CFI_NO_RULE */
	struct interner shapes;
	u64_vec shape; /* of the rule in hand */
	VEC(struct unwind_rule) rules;
	VEC(Dwarf_Op) operations;
	/* .eh_frame and its index, either of which may be empty. */
	struct section_bytes entries;
	struct section_bytes index;
	const u8 *ident;
	bool listed;
	struct function_table functions; /* without names; only where there is no index */
	struct function found;
	u64 found_at;		      /* 1 + the address for which the index gave it, or 0 */
	u64 found_entry;	      /* its offset in .eh_frame, if the index gave it */
	u64 parent;		      /* 1 + the offset of the CIE that was last read */
	struct cursor parent_program; /* failed if that CIE is not of the usual kind */
};

/* @dwarf may be NULL. Both must outlive it, and need their files only now. */
void cfi_init(struct cfi *cfi, Elf *elf, Dwarf *dwarf);
void cfi_deinit(struct cfi *cfi);
/* Makes the entry in ->rule_of, and returns it. */
u64 cfi_learn(struct cfi *cfi, u64 address);

/* NULL if no table covers it. The rule moves at the next call. */
static inline const struct unwind_rule *cfi_rule(struct cfi *cfi, u64 address)
{
	u64 found = map_get(&cfi->rule_of, address) ?: cfi_learn(cfi, address);

	return found == CFI_NO_RULE ? NULL : &cfi->rules.at[found - 2];
}

/* The stretch of code that one entry of .eh_frame covers, or NULL. It lasts until the next call. */
const struct function *cfi_function(struct cfi *cfi, u64 address);
/* Only from an indexed .eh_frame, outside a signal's frame, and in units of bytes and words. */
bool cfi_find_program(struct cfi *cfi, u64 address, struct cfi_program *program);
/* The stretch whose entry follows that of the one at @start. */
bool cfi_function_after(struct cfi *cfi, u64 start, struct function *next);
/* Where the first such stretch above @address starts, or ~0. */
u64 cfi_next_function(struct cfi *cfi, u64 address);

#endif
