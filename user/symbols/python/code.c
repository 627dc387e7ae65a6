// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/python/code.h"

#define REPLACEMENT 0xfffd
#define LAST_CODE_POINT 0x10ffff
#define CODE_UNIT_BYTES 2
#define NO_LINE_DELTA (-128)

/* The kinds of entry from 3.11 on. Those below the first stay on their line. */
enum {
	ENTRY_SAME_LINE = 10, /* and the next two, which go one line and two lines down */
	ENTRY_NO_COLUMNS = 13,
	ENTRY_LONG = 14,
	ENTRY_NO_LINE = 15,
};

static char *put_code_point(char *at, u32 point)
{
	static const u8 leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more;

	/* Python keeps each byte of a path that is not UTF-8 as one of these surrogates. */
	if (point >= 0xdc80 && point <= 0xdcff) {
		*at = (char)point;
		return at + 1;
	}
	if (!point || point > LAST_CODE_POINT || (point >= 0xd800 && point <= 0xdfff))
		point = REPLACEMENT;
	more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
	*at++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return at;
}

char *python_decode_text(struct cursor text, unsigned int width)
{
	char *decoded = xcalloc_array(text.left + 1, 3), *at = decoded;

	while (width && width <= sizeof(u32) && text.left >= width) {
		u32 point = 0;

		cursor_copy(&text, &point, width);
		at = put_code_point(at, point);
	}
	return decoded;
}

static u8 next_byte(struct cursor *table)
{
	u8 byte;

	cursor_copy(table, &byte, 1);
	return byte;
}

static int next_signed_byte(struct cursor *table)
{
	return (next_byte(table) ^ 0x80) - 0x80;
}

/* 3.9: each pair goes so many bytes on, and there the line changes. */
static s64 line_by_changes(struct cursor table, s64 line, u32 offset)
{
	for (u64 at = 0; table.left >= 2;) {
		at += next_byte(&table);
		if (at > offset)
			break;
		line += next_signed_byte(&table);
	}
	return line;
}

/* 3.10: each pair gives the line of so many bytes. */
static s64 line_by_ranges(struct cursor table, s64 line, u32 offset)
{
	for (u64 end = 0; table.left >= 2;) {
		int delta;

		end += next_byte(&table);
		delta = next_signed_byte(&table);
		line += delta == NO_LINE_DELTA ? 0 : delta;
		if (end > offset)
			return delta == NO_LINE_DELTA ? 0 : line;
	}
	return 0;
}

/* Six bits to a byte, the lowest first, and the sign below them all. */
static s64 next_delta(struct cursor *table)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 36; shift += 6) {
		u8 byte = next_byte(table);

		value |= (u64)(byte & 0x3f) << shift;
		if (!(byte & 0x40))
			break;
	}
	return value & 1 ? -(s64)(value >> 1) : (s64)(value >> 1);
}

/* 3.11 on: only an entry's first byte has its top bit set, so the columns need no decoding. */
static s64 line_by_locations(struct cursor table, s64 line, u32 offset)
{
	for (u64 end = 0; table.left;) {
		u8 head = next_byte(&table), kind = head >> 3 & 15;

		if (!(head & 0x80))
			continue;
		if (kind == ENTRY_NO_COLUMNS || kind == ENTRY_LONG)
			line += next_delta(&table);
		else if (kind > ENTRY_SAME_LINE && kind < ENTRY_NO_COLUMNS)
			line += kind - ENTRY_SAME_LINE;
		end += ((head & 7) + 1ULL) * CODE_UNIT_BYTES;
		if (end > offset)
			return kind == ENTRY_NO_LINE || table.failed ? 0 : line;
	}
	return 0;
}

u32 python_decode_line(unsigned int minor, struct cursor table, int first_line, u32 offset)
{
	s64 line = minor <= 9  ? line_by_changes(table, first_line, offset) :
		   minor == 10 ? line_by_ranges(table, first_line, offset) :
				 line_by_locations(table, first_line, offset);

	return line > 0 && line == (int)line ? line : 0;
}
