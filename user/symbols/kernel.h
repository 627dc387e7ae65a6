/* SPDX-License-Identifier: GPL-2.0-only */
/* The names in the running kernel and its modules. */
#ifndef WPLAT_SYMBOLS_KERNEL_H
#define WPLAT_SYMBOLS_KERNEL_H

#include "symbols/elf.h"
#include "util/map.h"

/* A kernel that ran at another time, and perhaps on another machine. */
struct kernel_source {
	char build_id[BUILD_ID_HEX_SIZE];
	u64 text_address; /* of _text, which moves with each boot */
	bool monotonic;	  /* it dated the samples by CLOCK_MONOTONIC */
};

struct kernel_symbols {
	struct function_table table; /* empty if the kernel hides its addresses */
	struct interner owners;	     /* [kernel], then each [module] */
	bool live;
	u64 modules; /* a checksum of those that were loaded */
};

/* @past is NULL for the kernel that is running. */
void kernel_symbols_init(struct kernel_symbols *kernel, const struct kernel_source *past);
/* Reads the names again if a module has come or gone. Owners keep their numbers. */
void kernel_symbols_refresh(struct kernel_symbols *kernel);
void kernel_symbols_deinit(struct kernel_symbols *kernel);

#endif
