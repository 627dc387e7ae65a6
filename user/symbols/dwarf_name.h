/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole name of a function that DWARF describes. */
#ifndef WPLAT_SYMBOLS_DWARF_NAME_H
#define WPLAT_SYMBOLS_DWARF_NAME_H

#include <elfutils/libdw.h>

#include "util/map.h"

/* All zeros is an empty set. */
struct dwarf_names {
	struct map by_entry; /* those that had to be put together */
};

/*
 * Its mangled name if the compiler gave one, or else its name with its namespaces and classes. It
 * lasts as long as @names and the DWARF. NULL if it has none.
 */
const char *dwarf_names_get(struct dwarf_names *names, Dwarf_Die *function);
void dwarf_names_deinit(struct dwarf_names *names);

#endif
