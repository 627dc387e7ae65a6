// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/tracing_data.h"

#define MAGIC "\027\010Dtracing"
#define NAME_TITLE "name: "
#define ID_TITLE "\nID: "
#define MAX_HEAD 512 /* the name and the id are a format's first two lines */

static bool has_id(struct cursor format, u64 id)
{
	char head[MAX_HEAD] = {};
	const char *found;

	cursor_copy(&format, head, MIN(format.left, sizeof(head) - 1));
	found = strstr(head, ID_TITLE);
	return found && !strncmp(head, NAME_TITLE, strlen(NAME_TITLE)) &&
	       strtoull(found + strlen(ID_TITLE), NULL, 10) == id;
}

static char *search_system(struct cursor *in, u64 id)
{
	for (u32 count = cursor_u32(in); count && !in->failed; count--) {
		struct cursor format = cursor_take(in, cursor_u64(in));

		if (has_id(format, id))
			return xstrndup_text((const char *)format.at, format.left);
	}
	return NULL;
}

static char *search(struct cursor in, u64 id, const char **system)
{
	char magic[sizeof(MAGIC) - 1], *format;

	cursor_copy(&in, magic, sizeof(magic));
	if (memcmp(magic, MAGIC, sizeof(magic)) != 0)
		return NULL;
	/* Its version; the byte order and the sizes of a long and a page; two named headers. */
	cursor_text(&in);
	cursor_take(&in, 2 + sizeof(u32));
	for (int i = 0; i < 2; i++) {
		cursor_text(&in);
		cursor_take(&in, cursor_u64(&in));
	}
	*system = "ftrace";
	format = search_system(&in, id);
	for (u32 count = cursor_u32(&in); count && !format && !in.failed; count--) {
		*system = cursor_text(&in);
		format = search_system(&in, id);
	}
	return format;
}

char *tracing_data_format(struct cursor data, u64 id)
{
	const char *system;

	return search(data, id, &system);
}

char *tracing_data_name(struct cursor data, u64 id)
{
	const char *system, *name;
	auto_free char *format = search(data, id, &system);

	if (!format)
		return NULL;
	name = format + strlen(NAME_TITLE);
	return xformat("%s:%.*s", system, (int)strcspn(name, "\n"), name);
}
