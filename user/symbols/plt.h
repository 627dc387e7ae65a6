/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for the stubs through which a binary calls into others. */
#ifndef WPLAT_SYMBOLS_PLT_H
#define WPLAT_SYMBOLS_PLT_H

#include "symbols/binary.h"

/*
 * Each is named as NAME@plt. Both handles are on the file of @binary, whose functions are known.
 * The relocations are read through @passing.
 */
struct function_table plt_list_stubs(Elf *elf, Elf *passing, struct binary *binary);

#endif
