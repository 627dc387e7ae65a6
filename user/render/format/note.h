/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader should know about a recording before trusting its figures. */
#ifndef WPLAT_RENDER_FORMAT_NOTE_H
#define WPLAT_RENDER_FORMAT_NOTE_H

#include "util/base.h"

struct note {
	char *text;
	char *remedy;	   /* or NULL */
	const char *topic; /* the view that it is about, or NULL */
	bool is_warning;
};

typedef VEC(struct note) note_vec;

#endif
