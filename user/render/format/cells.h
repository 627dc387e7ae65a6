/* SPDX-License-Identifier: GPL-2.0-only */
/* The cells of long tables. These write what printf would, in a tenth of its time. */
#ifndef WPLAT_RENDER_FORMAT_CELLS_H
#define WPLAT_RENDER_FORMAT_CELLS_H

#include "render/format/style.h"

/* As "%.*f%s". With printf(), a report of 16,000 functions takes a tenth longer. */
struct figure cell_number(double value, int decimals, const char *unit);
/* As "%*s". */
void cell_put(FILE *out, size_t width, const char *text);
void cell_put_spaces(FILE *out, size_t count);

#endif
