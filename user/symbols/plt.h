/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for the stubs through which a binary calls into others. */
#ifndef WPLAT_SYMBOLS_PLT_H
#define WPLAT_SYMBOLS_PLT_H

#include "symbols/elf.h"

/* Adds NAME@plt for each stub. @table is sorted, and must be sorted again. */
void plt_add_functions(Elf *elf, struct function_table *table);

#endif
