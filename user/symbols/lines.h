/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined functions, from DWARF. */
#ifndef WPLAT_SYMBOLS_LINES_H
#define WPLAT_SYMBOLS_LINES_H

#include "symbols/debug_info.h"
#include "symbols/dwarf_name.h"
#include "symbols/place.h"
#include "symbols/table.h"

struct lines {
	struct debug_info *info;
	struct function_table ranges; /* each one's owner is a unit */
	VEC(struct unit {
		Dwarf_Die die;
		bool listed;
		struct split_unit *split;
		u64 discarded_end; /* code that the linker threw away seems to lie below this */
		struct function_table ranges; /* each one's owner is a function */
		VEC(Dwarf_Die) functions;
	})
	units;
	struct dwarf_names names;
};

/* @info must outlive it. */
void lines_init(struct lines *lines, struct debug_info *info);
void lines_deinit(struct lines *lines);
/* Sets @places to at least one, outermost first. Each but the last is where the next was inlined. */
void lines_find(struct lines *lines, u64 address, source_place_vec *places);
/* For code with no symbol. Returns its function's name, or NULL, and the part that holds it. */
const char *lines_function(struct lines *lines, u64 address, struct function *part);
/* Appends where each function starts. It reads every unit. */
void lines_list_functions(struct lines *lines, u64_vec *starts);
/* The folder in which the code was compiled, or NULL. */
const char *lines_folder(struct lines *lines, u64 address);

#endif
