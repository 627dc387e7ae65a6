// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

#include "util/text.h"

/* Output is UTF-8 whatever the user's locale, so that a report reads the same everywhere. */
__attribute__((constructor)) static void use_utf8(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
}

static bool is_inert(wchar_t c)
{
	return c >= 0x20 && !(c >= 0x7f && c < 0xa0) && !(c >= 0x2028 && c <= 0x202e) &&
	       !(c >= 0x2066 && c <= 0x2069) && c != 0xfffe && c != 0xffff && c <= 0x10ffff;
}

char *text_printable(const char *text)
{
	size_t left = strlen(text);
	char *out = xcalloc_array(left + 1, 4), *end = out;

	while (left) {
		wchar_t c = (u8)*text;
		size_t length = c < 0x80 ? 1 : mbrtowc(&c, text, left, &(mbstate_t){});

		if (length <= left && is_inert(c)) {
			end = mempcpy(end, text, length);
		} else {
			end += sprintf(end, "\\x%02x", (u8)*text);
			length = 1;
		}
		text += length;
		left -= length;
	}
	return out;
}

void text_drop_cut_character(char *text)
{
	size_t length = strlen(text), start = length;

	while (start && ((u8)text[--start] & 0xc0) == 0x80)
		;
	if (length && mbrlen(text + start, length - start, &(mbstate_t){}) == (size_t)-2)
		text[start] = 0;
}

size_t text_width(const char *text)
{
	size_t width = 0;
	wchar_t c;

	for (int length; (length = mbtowc(&c, text, MB_CUR_MAX)) > 0; text += length)
		width += abs(wcwidth(c));
	return width;
}

char *text_join_quoted(char *const *args)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=/.,:@%";
	byte_vec out = {};

	for (; *args; args++) {
		bool quote = !**args || (*args)[strspn(*args, plain)];

		bytes_append(&out, " ", !!out.count);
		bytes_append(&out, "'", quote);
		for (const char *c = *args; *c; c++)
			bytes_append(&out, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
		bytes_append(&out, "'", quote);
	}
	*vec_push(&out) = 0;
	return (char *)out.at;
}

size_t text_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	auto_free size_t *row = xcalloc_array(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t changed = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}
