/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells whether a program or library holds CPython, and how that keeps its frames. */
#ifndef WPLAT_SYMBOLS_PYTHON_INTERPRETER_H
#define WPLAT_SYMBOLS_PYTHON_INTERPRETER_H

#include <wplat/python.h>

#include "symbols/python_loop.h"

enum python_support {
	PYTHON_ABSENT,
	PYTHON_SUPPORTED,
	PYTHON_UNKNOWN_VERSION,
	PYTHON_UNKNOWN_LAYOUT, /* it describes itself otherwise than its version's releases do */
	PYTHON_DEBUG_BUILD,
	PYTHON_FREE_THREADED,
	PYTHON_32_BIT,
};

struct python_interpreter {
	enum python_support support;
	struct wplat_python layout; /* its ->version is the 12 of 3.12, or 0 if that is not known */
	struct python_loop loop;    /* only the parts that have symbols */
};

/* It reads .rodata and .data, so @fd must be the file itself and not a copy of its tables. */
enum python_support python_interpreter_read(int fd, struct python_interpreter *interpreter);
/* Why one that is there is not supported, as a sentence for PYTHON_NOTE_KEY. The caller frees it. */
char *python_interpreter_note(const struct python_interpreter *interpreter, const char *path);

#endif
