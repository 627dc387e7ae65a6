/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes what a code object holds: its strings, and its table of lines. */
#ifndef WPLAT_SYMBOLS_PYTHON_CODE_H
#define WPLAT_SYMBOLS_PYTHON_CODE_H

#include "util/cursor.h"

/* From code points of @width bytes to UTF-8, and a file name's other bytes. The caller frees it. */
char *python_decode_text(struct cursor text, unsigned int width);
/* The line of the instruction at @offset bytes, in a @table of 3.@minor; or 0 if it has none. */
u32 python_decode_line(unsigned int minor, struct cursor table, int first_line, u32 offset);

#endif
