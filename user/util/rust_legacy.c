// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "util/rust_legacy.h"

#define HASH_LENGTH 17 /* an h and 16 digits */

/* @code is what lies between two dollar signs: two letters, or u and a code point. */
static bool add_escaped(byte_vec *text, const char *code, size_t length)
{
	static const char *const signs[] = {
		"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"
	};
	char bytes[MB_LEN_MAX + 1], *end;
	unsigned long point;
	int size;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (strlen(signs[i] + 1) == length && !memcmp(signs[i] + 1, code, length)) {
			*vec_push(text) = *signs[i];
			return true;
		}
	}
	point = *code == 'u' ? strtoul(code + 1, &end, 16) : 0;
	if (!point || end != code + length || point > 0x10ffff)
		return false;
	size = snprintf(bytes, sizeof(bytes), "%lc", (unsigned int)point);
	bytes_append(text, bytes, MAX(size, 0));
	return size > 0;
}

static bool add_part(byte_vec *text, const char *at, const char *end)
{
	if (!strncmp(at, "_$", 2))
		at++;
	for (; at < end; at++) {
		const char *closing = *at == '$' ? memchr(at + 1, '$', end - at - 1) : NULL;

		if (*at == '$') {
			if (!closing || !add_escaped(text, at + 1, closing - at - 1))
				return false;
			at = closing;
		} else if (end - at > 1 && !strncmp(at, "..", 2)) {
			bytes_append(text, "::", 2);
			at++;
		} else {
			*vec_push(text) = *at;
		}
	}
	return true;
}

/* It may go on with what LLVM adds to a copy or a part of a function, such as .llvm.123. */
static bool is_ending(const char *part, size_t length)
{
	return length == HASH_LENGTH && *part == 'h' &&
	       strspn(part + 1, "0123456789abcdef") == length - 1 && part[length] == 'E' &&
	       (!part[length + 1] || part[length + 1] == '.');
}

/* After _ZN come parts, each with its length first. The last is the hash. */
char *rust_legacy_demangle(const char *name)
{
	char *at = strncmp(name, "_ZN", 3) ? "" : (char *)name + 3;
	byte_vec text = {};

	while (isdigit((u8)*at)) {
		size_t length = strtoul(at, &at, 10);

		if (!length || strnlen(at, length) < length)
			break;
		if (text.count && is_ending(at, length)) {
			*vec_push(&text) = 0;
			return (char *)text.at;
		}
		if (text.count)
			bytes_append(&text, "::", 2);
		if (!add_part(&text, at, at + length))
			break;
		at += length;
	}
	vec_deinit(&text);
	return NULL;
}
