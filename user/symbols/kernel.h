/* SPDX-License-Identifier: GPL-2.0-only */
/* The names in the running kernel and its modules. */
#ifndef WPLAT_SYMBOLS_KERNEL_H
#define WPLAT_SYMBOLS_KERNEL_H

#include "symbols/elf.h"
#include "util/map.h"

/* A module, or a function that was made at run time. */
struct kernel_range {
	u64 start;
	u64 end;
	char *owner;
	char *name; /* of the function, or NULL */
};

/* A kernel that ran at another time, and perhaps on another machine. */
struct kernel_source {
	char build_id[BUILD_ID_HEX_SIZE];
	u64 text_address;      /* of _text, which moves with each boot */
	bool monotonic;	       /* it dated the samples by CLOCK_MONOTONIC */
	bool same_release;     /* and on a host of the same name, as the one that is running */
	const char *list_path; /* a copy of its kallsyms, or NULL */
	VEC(struct kernel_range) ranges; /* sorted */
};

struct kernel_symbols {
	struct function_table table; /* empty if the kernel hides its addresses */
	struct interner owners;	     /* [kernel], then each [module] */
	bool live;
	u64 modules; /* a checksum of those that were loaded */
};

/* NULL if none holds it. @past may be NULL. */
const struct kernel_range *kernel_range_at(const struct kernel_source *past, u64 address);

/* @past is NULL for the kernel that is running. */
void kernel_symbols_init(struct kernel_symbols *kernel, const struct kernel_source *past);
/* Reads the names again if a module has come or gone. Owners keep their numbers. */
void kernel_symbols_refresh(struct kernel_symbols *kernel);
void kernel_symbols_deinit(struct kernel_symbols *kernel);

#endif
