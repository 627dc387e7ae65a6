/* SPDX-License-Identifier: GPL-2.0-only */
/* Names an address in the data of a program or library. */
#ifndef WPLAT_SYMBOLS_VARIABLES_H
#define WPLAT_SYMBOLS_VARIABLES_H

#include "symbols/spaces.h"

/* All zeros is an empty cache. */
struct variables {
	struct map by_file; /* by serial number: a table of its variables */
};

struct variable {
	const char *name; /* mangled; it lasts until the next search */
	u64 start;	  /* in the process */
	u64 size;
};

/* Returns false if no symbol covers @address. */
bool variables_find(struct variables *variables, u32 pid, const struct space *space, u64 address,
		    struct variable *found);
/* Where the variable of that name is, in the file whose @code @pid has mapped; or 0. */
u64 variable_address(u32 pid, const struct mapping *code, const char *name);
void variables_deinit(struct variables *variables);

#endif
