/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined functions, from DWARF. */
#ifndef WPLAT_SYMBOLS_LINES_H
#define WPLAT_SYMBOLS_LINES_H

#include <elfutils/libdw.h>

#include "symbols/place.h"
#include "symbols/table.h"

struct lines {
	struct function_table ranges; /* each one's owner is a unit */
	VEC(struct unit {
		Dwarf_Die die;
		bool listed;
		struct function_table ranges; /* each one's owner is a function */
		VEC(Dwarf_Die) functions;
	})
	units;
};

/* @dwarf may be NULL, and must outlive it. */
void lines_init(struct lines *lines, Dwarf *dwarf);
void lines_deinit(struct lines *lines);
/* Sets @places to at least one, outermost first. Each but the last is where the next was inlined. */
void lines_find(struct lines *lines, u64 address, source_place_vec *places);

#endif
