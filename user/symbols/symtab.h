/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions in a binary's symbol table. */
#ifndef WPLAT_SYMBOLS_SYMTAB_H
#define WPLAT_SYMBOLS_SYMTAB_H

#include "symbols/binary.h"

/*
 * Fills in ->functions, ->stripped and the special functions. The unwind tables must be known.
 * Returns false if a name has no end, and no symbol may then be read.
 */
bool symtab_read(struct binary *binary, Elf *elf);
/* The name for @function, one of ->functions, up to any @VERSION. The caller frees it. */
char *symtab_name(struct binary *binary, const struct function *function);

#endif
