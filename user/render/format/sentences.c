// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/sentences.h"

void sentences_add(sentence_vec *sentences, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*vec_push(sentences) = xformat_list(format, args);
	va_end(args);
}

void sentences_deinit(sentence_vec *sentences)
{
	vec_for_each(sentence, sentences)
		free(*sentence);
	vec_deinit(sentences);
}

void sentences_into_json(json_object *object, const char *key, sentence_vec sentences)
{
	json_object *array = json_add_array(object, key);

	vec_for_each(sentence, &sentences)
		json_append_text(array, *sentence);
	sentences_deinit(&sentences);
}

FILE *sentence_stream_open(struct sentence_stream *stream)
{
	*stream = (struct sentence_stream){};
	stream->file = open_memstream(&stream->text, &stream->size);
	if (!stream->file)
		abort();
	return stream->file;
}

sentence_vec sentence_stream_close(struct sentence_stream *stream)
{
	sentence_vec sentences = {};

	if (fclose(stream->file))
		abort();
	for (char *rest = stream->text, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			sentences_add(&sentences, "%s", line);
	free(stream->text);
	return sentences;
}
