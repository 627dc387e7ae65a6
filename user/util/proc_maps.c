// SPDX-License-Identifier: GPL-2.0-only
#include "util/proc_maps.h"

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
bool maps_parse_line(const char *text, struct maps_line *line)
{
	char *at;

	line->start = strtoull(text, &at, 16);
	if (*at != '-')
		return false;
	line->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, 6) < 6)
		return false;
	line->executable = at[3] == 'x';
	line->shared = at[4] == 's';
	line->offset = strtoull(at + 5, &at, 16);
	line->device = strtoull(at, &at, 16) << 32;
	line->device |= strtoull(at + !!*at, &at, 16);
	line->inode = strtoull(at, &at, 10);
	line->path = at + strspn(at, " ");
	return true;
}

void maps_parse(char *text, maps_line_vec *lines)
{
	struct maps_line line;

	lines->count = 0;
	for (const char *one; (one = strsep(&text, "\n"));)
		if (maps_parse_line(one, &line))
			*vec_push(lines) = line;
}
