/* SPDX-License-Identifier: GPL-2.0-only */
/* A program or library, parsed once. It needs its file no more. */
#ifndef WPLAT_SYMBOLS_BINARY_H
#define WPLAT_SYMBOLS_BINARY_H

#include "symbols/elf.h"

struct segment {
	u64 offset;
	u64 size;
	u64 address;
};

struct binary {
	VEC(struct segment) segments; /* the executable ones */
	struct function_table functions;
	bool stripped;
};

/* Takes over @elf. */
struct binary *binary_create(Elf *elf, const char *path);
void binary_destroy(struct binary *binary);
/* From an offset in the file to the address that its symbols use. */
u64 binary_address(const struct binary *binary, u64 offset);

#endif
