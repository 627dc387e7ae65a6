// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "capture/base/cgroups.h"
#include "cmd/cgroup_list.h"
#include "cmd/message.h"

/* The first comma that has no backslash before it, or the end. */
static const char *piece_end(const char *text)
{
	while (*text && *text != ',')
		text += 1 + !strncmp(text, "\\,", 2);
	return text;
}

/* Without the spaces around it, and with "\," as a comma. */
static char *name_between(const char *from, const char *to)
{
	char *name = xcalloc_array(to - from + 1, 1), *out = name;

	from += strspn(from, " ");
	while (to > from && to[-1] == ' ')
		to--;
	for (; from < to; from++)
		if (strncmp(from, "\\,", 2) != 0)
			*out++ = *from;
	return name;
}

static bool exists_between(const char *from, const char *to)
{
	auto_free char *name = name_between(from, to);

	return !*name || cgroup_exists(name);
}

/* Where the longest run of pieces that is one cgroup's name ends; or else the first piece. */
static const char *longest_name_end(const char *text)
{
	const char *best = piece_end(text);

	for (const char *end = best; *end && end - text < PATH_MAX;) {
		end = piece_end(end + 1);
		if (exists_between(text, end))
			best = end;
	}
	return best;
}

static bool every_piece_exists(const char *text)
{
	for (const char *end; *text; text = end + !!*end) {
		end = piece_end(text);
		if (!exists_between(text, end))
			return false;
	}
	return true;
}

static void parse_line(const char *text, name_vec *names)
{
	bool is_list = every_piece_exists(text);

	if (is_list && *piece_end(text) && text[strspn(text, ", ")] && cgroup_exists(text))
		message_note("'%s' is taken as a list; for the one cgroup of that name, "
			     "write \\, for each comma",
			     text);
	for (const char *end; *text; text = end + !!*end) {
		char *name;

		end = is_list ? piece_end(text) : longest_name_end(text);
		name = name_between(text, end);
		if (*name)
			*vec_push(names) = name;
		else
			free(name);
	}
}

void cgroup_list_parse(const char *typed, name_vec *names)
{
	auto_free char *copy = xformat("%s", typed);

	for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));)
		parse_line(line, names);
}
