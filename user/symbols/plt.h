/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for the stubs through which a binary calls into others. */
#ifndef WPLAT_SYMBOLS_PLT_H
#define WPLAT_SYMBOLS_PLT_H

#include "symbols/binary.h"

/* Each is named as NAME@plt. @elf is a handle on the file of @binary, whose functions are known. */
struct function_table plt_list_stubs(Elf *elf, struct binary *binary);

#endif
