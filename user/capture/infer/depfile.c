// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/depfile.h"

static bool ends_word(const char *at)
{
	return !*at || strchr(" \t\r\n", *at) || (*at == '\\' && at[1] == '\n');
}

static const char *take_path(const char *at, byte_vec *path)
{
	for (path->count = 0; !ends_word(at); at++) {
		if ((*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$'))
			at++;
		*vec_push(path) = *at;
	}
	return at;
}

void depfile_parse(const char *text, word_list *paths)
{
	bool after_colon = false;
	byte_vec path = {};

	while (*text) {
		if (*text == '#') {
			text = strchrnul(text, '\n');
		} else if (ends_word(text)) {
			after_colon &= *text != '\n';
			text += *text == '\\' ? 2 : 1;
		} else {
			text = take_path(text, &path);
			if (after_colon)
				*vec_push(paths) = xstrndup_text((char *)path.at, path.count);
			after_colon |= text[-1] == ':';
		}
	}
	vec_deinit(&path);
}

/* The lines that count are "packagefile NAME=PATH". */
void importcfg_parse(const char *text, word_list *paths)
{
	for (const char *end; *text; text = end + !!*end) {
		const char *equals;

		end = strchrnul(text, '\n');
		equals = memchr(text, '=', end - text);
		if (equals && word_after(text, "packagefile "))
			*vec_push(paths) = xstrndup_text(equals + 1, end - equals - 1);
	}
}
