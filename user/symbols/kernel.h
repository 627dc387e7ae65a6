/* SPDX-License-Identifier: GPL-2.0-only */
/* The names in the running kernel and its modules. */
#ifndef WPLAT_SYMBOLS_KERNEL_H
#define WPLAT_SYMBOLS_KERNEL_H

#include "symbols/table.h"
#include "util/map.h"

struct kernel_symbols {
	struct function_table table; /* empty if the kernel hides its addresses */
	struct interner owners;	     /* [kernel], then each [module] */
};

void kernel_symbols_init(struct kernel_symbols *kernel, const char *kallsyms_path);
void kernel_symbols_deinit(struct kernel_symbols *kernel);

#endif
