/* SPDX-License-Identifier: GPL-2.0-only */
/* From names to functions, over all of a binary's sources of symbols. */
#ifndef WPLAT_SYMBOLS_LOOKUP_H
#define WPLAT_SYMBOLS_LOOKUP_H

#include "symbols/binary.h"

struct named_function {
	const char *name; /* as the binary has it: mangled, and perhaps with @VERSION */
	u64 start;	  /* an address, for binary_offset() */
	u64 size;	  /* 0 if it is not known */
	bool indirect;	  /* an IFUNC: this code only chooses the function */
	bool go;	  /* Go's code, whose stack may move while it runs */
	bool local;	  /* static, so another may have its name */
};

typedef VEC(struct named_function) named_function_vec;

/* Appends every function, once for each of its names. The names last as long as @binary. */
void binary_list_functions(struct binary *binary, named_function_vec *functions);

#endif
