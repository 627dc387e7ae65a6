/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that came from profiled programs, made fit to show. */
#ifndef WPLAT_UTIL_TEXT_H
#define WPLAT_UTIL_TEXT_H

#include "util/base.h"

/*
 * Valid UTF-8 with nothing that a terminal would act on: each byte of a control character, a
 * direction override or a broken sequence becomes \xNN. The caller frees it.
 */
char *text_printable(const char *text);
/* Removes the first bytes of a character from the end of @text, if its others were cut off. */
void text_drop_cut_character(char *text);
/* Terminal columns taken by printable text. */
size_t text_width(const char *text);
/* Arguments joined as a shell would take them. The caller frees it. */
char *text_join_quoted(char *const *args);
/* How many insertions, deletions and changes of a byte lie between two strings. */
size_t text_distance(const char *a, const char *b);

#endif
