/* SPDX-License-Identifier: GPL-2.0-only */
/* The names, source files and lines of a running JVM's methods. */
#ifndef WPLAT_SYMBOLS_JVM_METHODS_H
#define WPLAT_SYMBOLS_JVM_METHODS_H

#include "symbols/jvm/layout.h"
#include "util/map.h"

struct jvm_method {
	u32 serial; /* another method at the same address has another */
	u32 name;   /* these two are among the table's texts; the file may be empty */
	u32 file;
	u32 code_size;
	u64 code;	/* the address of its bytecode, which its table of lines follows */
	u32 lines_size; /* at most */
	u64 checked;
};

/* All zeros is an empty table. */
struct jvm_methods {
	struct map by_address;
	struct interner texts;
	u32 last_serial;
};

void jvm_methods_deinit(struct jvm_methods *methods);
/* NULL unless there is a method at @address, or was when it could last be read. */
const struct jvm_method *jvm_methods_find(struct jvm_methods *methods, const struct jvm_layout *jvm,
					  u64 address, u64 time);
/* The line of the bytecode at @index, or 0. */
u32 jvm_method_line(const struct jvm_method *method, const struct jvm_layout *jvm, u32 index);

#endif
