/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's DWARF, from whichever files it is spread over. */
#ifndef WPLAT_SYMBOLS_DEBUG_INFO_H
#define WPLAT_SYMBOLS_DEBUG_INFO_H

#include "symbols/debug_file.h"
#include "symbols/dwarf_sections.h"

struct dwarf_file {
	struct debug_file file;
	struct dwarf_sections sections;
};

struct debug_info {
	struct debug_search search;
	Dwarf *dwarf; /* NULL if there is none */
	Dwarf *shared_dwarf;
	u64 bias;		/* what prelinking has added to the addresses in it */
	struct dwarf_file main; /* the sections may be the binary's own */
	struct dwarf_file shared;
	struct dwarf_file package; /* of split units */
	bool package_sought;
};

/*
 * @pid runs @binary from @path, or is 0. @binary must outlive it. Returns a descriptor of the debug
 * file for the caller, or -1.
 */
int debug_info_init(struct debug_info *info, Elf *binary, const char *path, u32 pid);
void debug_info_deinit(struct debug_info *info);
void dwarf_file_deinit(struct dwarf_file *file);

#endif
