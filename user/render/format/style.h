/* SPDX-License-Identifier: GPL-2.0-only */
/* How figures and emphasis look on a terminal. */
#ifndef WPLAT_RENDER_FORMAT_STYLE_H
#define WPLAT_RENDER_FORMAT_STYLE_H

#include <stdio.h>

#include "analysis/query/metrics.h"

/* Returned by value, so that it can be used in place: printf("%s", style_time(ns).text). */
struct figure {
	char text[32];
};

PRINTF_LIKE(1) struct figure style_figure(const char *format, ...);
struct figure style_time(u64 ns);
/* A time with its sign. */
struct figure style_change(s64 ns);
/* A time from the start, in seconds. The second has the decimals that multiples of @unit need. */
struct figure style_offset(u64 ns);
struct figure style_exact_offset(u64 ns, u64 unit);
struct figure style_cost(enum metric metric, u64 value);
struct figure style_cost_change(enum metric metric, s64 change);
struct figure style_bytes(u64 bytes);
struct figure style_count(u64 count);
/* Rounded, and empty if there is nothing to average. */
struct figure style_mean(u64 sum, u64 count);

/* Escape codes, or empty strings where there is no terminal or NO_COLOR is set. */
struct style {
	const char *bold;
	const char *dim;
	const char *plain;
};

struct style style_for(FILE *out);
/* Writes text from a profiled program, padded to @width columns. */
void style_put_name(FILE *out, const char *text, size_t width);
void style_put_whole_name(FILE *out, const char *text);
/* An item of a list, on a line of its own. It may hold such text. */
void style_put_item(FILE *out, const char *text);
size_t style_name_width(const char *text);

#endif
