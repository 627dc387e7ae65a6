/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The DWARF sections that naming needs, and a libdw handle over any set of them. Left to itself,
 * libdw unpacks every section, knows zstd and packages only in later releases, and opens whatever
 * path a file names.
 */
#ifndef WPLAT_SYMBOLS_DWARF_SECTIONS_H
#define WPLAT_SYMBOLS_DWARF_SECTIONS_H

#include <elfutils/libdw.h>

#include "util/cursor.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_LINE,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_FRAME,
	DEBUG_CU_INDEX, /* libdw is not shown this one */
	NR_DEBUG_SECTIONS
};

/* All zeros is a file with none. */
struct dwarf_sections {
	GElf_Ehdr header;
	struct cursor of[NR_DEBUG_SECTIONS];
	void *unpacked[NR_DEBUG_SECTIONS];
};

/* With @split, those whose names end in .dwo. @elf must outlive them, and needs its file only now. */
void dwarf_sections_init(struct dwarf_sections *sections, Elf *elf, bool split);
void dwarf_sections_deinit(struct dwarf_sections *sections);
bool dwarf_sections_have_info(Elf *elf);
/* The bytes must outlive it, but @sections need not. NULL if they hold no DWARF. */
Dwarf *dwarf_view_create(const struct dwarf_sections *sections);
void dwarf_view_destroy(Dwarf *dwarf);
/* dwarf_formstring() for a view, but NULL for a string inside an entry that runs off the end. */
const char *dwarf_text(Dwarf_Attribute *attribute);

#endif
