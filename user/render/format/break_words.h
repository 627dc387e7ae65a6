/* SPDX-License-Identifier: GPL-2.0-only */
/* How every output tells of the gaps in a recording, and of the steps of its clock. */
#ifndef WPLAT_RENDER_FORMAT_BREAK_WORDS_H
#define WPLAT_RENDER_FORMAT_BREAK_WORDS_H

#include "render/format/json.h"
#include "store/breaks.h"

/* Whether it is a gap, or a step that a reader of dates would notice. */
bool break_is_notable(const struct time_break *at);
/* For a notable one. The caller frees it. */
char *break_sentence(const struct time_break *at);
/* Writes " (and a gap of 12 s, not recorded)" or the like, or nothing. */
void breaks_put_gaps(FILE *out, const struct recording *rec, u64 from, u64 to);
/* Adds those from @from to @to, if the recording came from a folder. Times are from @origin. */
void breaks_add_json(json_object *object, const struct recording *rec, u64 origin, u64 from,
		     u64 to);

#endif
