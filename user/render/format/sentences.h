/* SPDX-License-Identifier: GPL-2.0-only */
/* Remarks that the terminal and the page both make. */
#ifndef WPLAT_RENDER_FORMAT_SENTENCES_H
#define WPLAT_RENDER_FORMAT_SENTENCES_H

#include "render/format/json.h"

typedef VEC(char *) sentence_vec;

PRINTF_LIKE(2) void sentences_add(sentence_vec *sentences, const char *format, ...);
void sentences_deinit(sentence_vec *sentences);
/* Adds them as an array, and frees them. */
void sentences_into_json(json_object *object, const char *key, sentence_vec sentences);

#endif
