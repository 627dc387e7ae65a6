/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a field in a tracepoint's format file, and reads it from a sample's raw data. */
#ifndef WPLAT_CAPTURE_EVENT_TRACEPOINT_H
#define WPLAT_CAPTURE_EVENT_TRACEPOINT_H

#include "util/cursor.h"

struct tracepoint_field {
	u32 offset;
	u32 size; /* 0 if the format has no such field */
};

/* 0 if it gives none. */
u64 tracepoint_id(const char *format);
struct tracepoint_field tracepoint_find_field(const char *format, const char *name);
/* Both give zeros for what lies outside @raw. */
u64 tracepoint_number(struct cursor raw, struct tracepoint_field field);
/* For an array of characters. It fills all of @text, and ends it with a NUL. */
void tracepoint_text(struct cursor raw, struct tracepoint_field field, char *text, size_t size);

#endif
