// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdint.h>

#include "util/ranges.h"

#define SEPARATORS ", \t\r\n"

static bool take_number(const char **text, u32 *number)
{
	char *end;
	u64 value;

	if (!isdigit((u8) * *text))
		return false;
	value = strtoull(*text, &end, 10);
	*text = end;
	*number = value;
	return value < INT32_MAX;
}

bool ranges_parse(const char *text, range_vec *ranges)
{
	size_t before = ranges->count;

	while (*(text += strspn(text, SEPARATORS))) {
		struct range range;

		if (!take_number(&text, &range.first))
			return false;
		range.last = range.first;
		if (*text == '-') {
			range.last = UINT32_MAX;
			if (!strchr(SEPARATORS, *++text) && !take_number(&text, &range.last))
				return false;
		}
		if (range.last < range.first || !strchr(SEPARATORS, *text))
			return false;
		*vec_push(ranges) = range;
	}
	return ranges->count > before;
}

bool ranges_contain(const range_vec *ranges, u32 number)
{
	vec_for_each(range, ranges)
		if (number >= range->first && number <= range->last)
			return true;
	return false;
}
