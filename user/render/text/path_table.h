/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical path, as text and as JSON. */
#ifndef WPLAT_RENDER_TEXT_PATH_TABLE_H
#define WPLAT_RENDER_TEXT_PATH_TABLE_H

#include <stdio.h>

#include "analysis/waits/segments.h"

/* Steps that take less than @percent_limit of the elapsed time share one line. */
void path_text_write(FILE *out, const struct paths *paths, double percent_limit,
		     struct order order);
void path_json_write(FILE *out, const struct paths *paths);
/* What follows a step's name: what it was blocked in, and why it started no sooner. */
void path_put_reason(FILE *out, const struct names *names, const struct segment *segment);

#endif
