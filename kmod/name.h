/* SPDX-License-Identifier: GPL-2.0-only */
/* The name of a wait's object, in a buffer that can be filled from either end. */
#ifndef WPLAT_KMOD_NAME_H
#define WPLAT_KMOD_NAME_H

#include <linux/string.h>

struct wplat_name {
	char *buffer;
	size_t size;
	char *text; /* in the buffer, and ends in a NUL there */
};

/* Leaves it empty, with all the room before the text. */
static inline void wplat_name_clear(struct wplat_name *name)
{
	name->text = name->buffer + name->size - 1;
	*name->text = '\0';
}

static inline size_t wplat_name_room(const struct wplat_name *name)
{
	return name->text - name->buffer;
}

/* Does nothing if there is no room. */
static inline void wplat_name_prepend(struct wplat_name *name, const char *prefix)
{
	size_t length = strlen(prefix);

	if (length <= wplat_name_room(name))
		name->text = memcpy(name->text - length, prefix, length);
}

#endif
