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

/* Takes what a printer writes to ->file. It must not move while it is open. */
struct sentence_stream {
	FILE *file;
	char *text;
	size_t size;
};

FILE *sentence_stream_open(struct sentence_stream *stream);
/* Each line that is not empty is a sentence. */
sentence_vec sentence_stream_close(struct sentence_stream *stream);

#endif
