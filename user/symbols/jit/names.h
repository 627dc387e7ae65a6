/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the names that runtimes give their code into those that a language's users write. */
#ifndef WPLAT_SYMBOLS_JIT_NAMES_H
#define WPLAT_SYMBOLS_JIT_NAMES_H

#include "util/base.h"

/* In the name of a source file, this stands for each of the first bytes, if those were lost. */
#define JIT_SPOILED '\1'
#define JIT_SPOILED_BYTES 16

struct jit_name {
	char *function; /* the same for every tier of compilation */
	char *file;	/* or NULL */
	u32 line;	/* at first, where the function begins */
};

/* A name in no known form is kept as it is. */
void jit_name_init(struct jit_name *name, const char *listed);
void jit_name_deinit(struct jit_name *name);
/* Takes the line of one address in the function, unless its file is in doubt. */
void jit_name_set_line(struct jit_name *name, const char *file, u32 line);
bool jit_name_is_javascript(const char *listed);
/* "java.util.List.of". @holder may have slashes for dots. The caller frees it. */
char *jit_name_of_java(const char *holder, const char *method);

#endif
