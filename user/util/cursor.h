/* SPDX-License-Identifier: GPL-2.0-only */
/* The one way to read untrusted bytes. */
#ifndef WPLAT_UTIL_CURSOR_H
#define WPLAT_UTIL_CURSOR_H

#include "util/base.h"

/* A read past the end gives zeros and sets ->failed, so a parser checks once, when it is done. */
struct cursor {
	const u8 *at;
	size_t left;
	bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ data, size, false };
}

/* The next @size bytes as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, u64 size)
{
	struct cursor part = cursor_over(cursor->at, size);

	if (size > cursor->left) {
		cursor->failed = true;
		cursor->left = 0;
		return *cursor;
	}
	if (size)
		cursor->at += size;
	cursor->left -= size;
	return part;
}

static inline void cursor_copy(struct cursor *cursor, void *out, size_t size)
{
	struct cursor part = cursor_take(cursor, size);

	if (part.left)
		memcpy(out, part.at, size);
	else
		memset(out, 0, size);
}

/* In the machine's byte order, which is little-endian wherever wplat runs. */
static inline u32 cursor_u32(struct cursor *cursor)
{
	u32 value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

static inline u64 cursor_u64(struct cursor *cursor)
{
	u64 value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

/* Unsigned LEB128. */
static inline u64 cursor_varint(struct cursor *cursor)
{
	u64 value = 0;

	/* Lengths vary at random, so a loop would mostly pay for branches that were guessed wrong. */
	if (cursor->left >= sizeof(u32)) {
		u32 word, ends;

		memcpy(&word, cursor->at, sizeof(word));
		ends = ~word & 0x80808080;
		if (ends) {
			size_t length = __builtin_ctz(ends) / 8 + 1;

			cursor->at += length;
			cursor->left -= length;
			word &= ends ^ (ends - 1);
			word = (word & 0x007f007f) | (word & 0x7f007f00) >> 1;
			return (word & 0x3fff) | (word & 0x3fff0000) >> 2;
		}
	}
	for (unsigned int shift = 0; cursor->left && shift < 64; shift += 7) {
		u8 byte = *cursor->at++;

		cursor->left--;
		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->failed = true;
	cursor->left = 0;
	return 0;
}

/* The same, for where most numbers are of one byte. */
static inline __attribute__((always_inline)) u64 cursor_short_varint(struct cursor *cursor)
{
	struct cursor rest;
	u64 value;

	if (cursor->left && *cursor->at < 0x80) {
		cursor->left--;
		return *cursor->at++;
	}
	/* On a copy, so that the caller's can stay in registers. */
	rest = *cursor;
	value = cursor_varint(&rest);
	*cursor = rest;
	return value;
}

/* Text up to a NUL, which must come before the end. */
static inline const char *cursor_text(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
	struct cursor text = cursor_take(cursor, length + 1);

	return text.failed ? "" : (const char *)text.at;
}

#endif
