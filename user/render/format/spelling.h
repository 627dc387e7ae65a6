/* SPDX-License-Identifier: GPL-2.0-only */
/* Names as an output format can carry them, each worked out once. */
#ifndef WPLAT_RENDER_FORMAT_SPELLING_H
#define WPLAT_RENDER_FORMAT_SPELLING_H

#include "analysis/model/names.h"

/* Returns text for the caller to free. */
typedef char *speller(const char *name);

/* To start, set the first two and zero the rest. */
struct spelling {
	const struct names *names;
	speller *spell;
	VEC(char *) texts;
};

const char *spelling_of(struct spelling *spelling, u32 name);
void spelling_deinit(struct spelling *spelling);

/* Printable and never empty. */
char *spell_plain(const char *name);
/* For a line whose reader takes a number after a space as a field, and # as a comment. */
char *spell_field(const char *name);
/* For XML, in text or in an attribute between double quotes. */
char *spell_markup(const char *name);
/* Changes each @from in @text, and returns it. */
char *spell_replacing(char *text, char from, char to);

#endif
