/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the file that a binary's symbols were stripped into. */
#ifndef WPLAT_SYMBOLS_DEBUG_FILE_H
#define WPLAT_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

#include "symbols/elf.h"

/* What a module's user data points to while libdwfl loads it. */
struct debug_search {
	Elf *elf;
	const char *path;
	u32 pid;	/* a process that has it mapped, and may have another root; or 0 */
	bool too_large; /* set if the debug file's DWARF must not be read */
	bool missed;	/* libdwfl asks for the symbols and again for the DWARF */
	u64 copied;	/* bytes of the budget for copies that the debug file holds */
};

/*
 * They look by build id and by debug link, beside the binary and under each folder of
 * WPLAT_DEBUG_PATH, and then ask debuginfod if DEBUGINFOD_URLS is set.
 */
extern const Dwfl_Callbacks debug_file_callbacks;

#endif
