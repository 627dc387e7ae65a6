/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the files that hold a binary's symbols and DWARF: by build id and by link, beside the binary
 * and under each folder of WPLAT_DEBUG_PATH, and then from debuginfod if DEBUGINFOD_URLS is set.
 */
#ifndef WPLAT_SYMBOLS_DEBUG_FILE_H
#define WPLAT_SYMBOLS_DEBUG_FILE_H

#include "symbols/elf.h"

/* Where a binary was found. */
struct debug_search {
	char *path;
	u32 pid; /* a process that has it mapped, and may have another root; or 0 */
};

/* All zeros is a file that was not found. */
struct debug_file {
	Elf *elf; /* mapped, so it needs no descriptor */
	char *path;
	u64 copied; /* bytes of the budget for copies */
};

/* The file that @binary was stripped into. Returns a descriptor of it for the caller, or -1. */
int debug_file_find(struct debug_file *file, const struct debug_search *search, Elf *binary);
/* The file into which dwz moved what @holder, which is at @path, shares with others. */
void debug_file_find_shared(struct debug_file *file, const struct debug_search *search, Elf *holder,
			    const char *path);
/* A .dwo or .dwp file, which has no identity as a whole. @accept says whether one will do. */
void debug_file_find_split(struct debug_file *file, const struct debug_search *search,
			   const char *link, bool (*accept)(Elf *elf, void *context),
			   void *context);
void debug_file_deinit(struct debug_file *file);

#endif
