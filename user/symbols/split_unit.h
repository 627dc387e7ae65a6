/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a compilation unit that -gsplit-dwarf leaves in a .dwo file or a .dwp package. */
#ifndef WPLAT_SYMBOLS_SPLIT_UNIT_H
#define WPLAT_SYMBOLS_SPLIT_UNIT_H

#include "symbols/debug_info.h"

struct split_unit {
	Dwarf_Die die;
	Dwarf *dwarf;
	Dwarf_Half version;
	u64 base; /* what its ranges count from */
	struct cursor range_lists;
	struct dwarf_file object; /* unless it is in the package */
};

/* NULL if @skeleton is a whole unit, or its other part cannot be found. */
struct split_unit *split_unit_create(struct debug_info *info, Dwarf_Die *skeleton);
void split_unit_destroy(struct split_unit *unit);
/* As dwarf_ranges(), for an entry of @unit, or with NULL for one of a whole unit. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif
