/* SPDX-License-Identifier: GPL-2.0-only */
/* A program or library, parsed once. It needs its file no more. */
#ifndef WPLAT_SYMBOLS_BINARY_H
#define WPLAT_SYMBOLS_BINARY_H

#include "symbols/cfi.h"
#include "symbols/debug_file.h"
#include "symbols/lines.h"

struct segment {
	u64 offset;
	u64 size;
	u64 address;
};

struct binary {
	Dwfl *dwfl;		      /* owns the Elf and the Dwarf */
	VEC(struct segment) segments; /* the executable ones */
	u64 entry;
	bool stripped;
	struct function_table functions;
	struct cfi cfi;
	struct lines lines;
};

/* Takes over @elf. @pid has it mapped at @path, or is 0. NULL if it is no program or library. */
struct binary *binary_create(Elf *elf, const char *path, u32 pid);
void binary_destroy(struct binary *binary);
/* From an offset in the file to the address that its symbols use. */
u64 binary_address(const struct binary *binary, u64 offset);
/* Returns the name of the function there, or NULL. Sets *@start either way. */
const char *binary_function(const struct binary *binary, u64 address, u64 *start);

#endif
