// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/tracepoint.h"

static u64 number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

u64 tracepoint_id(const char *format)
{
	return number_after(format, "\nID:");
}

/* A field's line is "field:TYPE NAME;", with any array's length, and then its offset and size. */
struct tracepoint_field tracepoint_find_field(const char *format, const char *name)
{
	auto_free char *scalar = xformat(" %s;\toffset:", name), *array = xformat(" %s[", name);
	const char *found = strstr(format, scalar) ?: strstr(format, array);

	if (!found)
		return (struct tracepoint_field){};
	return (struct tracepoint_field){ number_after(found, "offset:"),
					  number_after(found, "size:") };
}

static void copy_field(struct cursor raw, struct tracepoint_field field, void *out, size_t size)
{
	cursor_take(&raw, field.offset);
	cursor_copy(&raw, out, MIN(field.size, size));
}

u64 tracepoint_number(struct cursor raw, struct tracepoint_field field)
{
	u64 value = 0;

	copy_field(raw, field, &value, sizeof(value));
	return value;
}

void tracepoint_text(struct cursor raw, struct tracepoint_field field, char *text, size_t size)
{
	memset(text, 0, size);
	copy_field(raw, field, text, size - 1);
}
