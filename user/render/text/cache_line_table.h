/* SPDX-License-Identifier: GPL-2.0-only */
/* The contended cache lines, as a table and as JSON. */
#ifndef WPLAT_RENDER_TEXT_CACHE_LINE_TABLE_H
#define WPLAT_RENDER_TEXT_CACHE_LINE_TABLE_H

#include <stdio.h>

#include "analysis/profile/cache_lines.h"

void cache_lines_text_write(FILE *out, const struct cache_lines *lines);
void cache_lines_json_write(FILE *out, const struct cache_lines *lines);

#endif
