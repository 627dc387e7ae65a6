/* SPDX-License-Identifier: GPL-2.0-only */
/* A flame graph in one SVG file. It reads without its script, which adds zoom and search. */
#ifndef WPLAT_RENDER_EXPORT_SVG_H
#define WPLAT_RENDER_EXPORT_SVG_H

#include <stdio.h>

#include "analysis/profile/flame.h"

void svg_write(FILE *out, struct selection *selection, enum metric metric);

/* For other kinds of flame graph. All their text is markup. */
struct svg_key {
	const char *class;
	const char *legend;
};

/* The drawing frees both. */
struct svg_paint {
	char *classes;
	char *figures;
};

struct svg_look {
	const char *title;
	const char *hint;
	const struct svg_key *keys;
	size_t nr_keys;
	struct svg_paint (*paint)(const struct flame_box *box, const char *name,
				  const void *context);
	const void *context;
};

void svg_draw(FILE *out, const struct flame *flame, const struct svg_look *look);

#endif
