/* SPDX-License-Identifier: GPL-2.0-only */
/* Appends fields to a message in the wire format of Protocol Buffers. */
#ifndef WPLAT_RENDER_FORMAT_PROTOBUF_H
#define WPLAT_RENDER_FORMAT_PROTOBUF_H

#include "util/base.h"

/* With no field number: an element of a packed list. */
static inline void protobuf_varint(byte_vec *message, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*vec_push(message) = value | 0x80;
	*vec_push(message) = value;
}

/* Writes nothing for 0, which is what an absent field means. */
static inline void protobuf_number(byte_vec *message, u32 field, u64 value)
{
	if (!value)
		return;
	protobuf_varint(message, field << 3);
	protobuf_varint(message, value);
}

static inline void protobuf_bytes(byte_vec *message, u32 field, const void *data, size_t size)
{
	protobuf_varint(message, field << 3 | 2);
	protobuf_varint(message, size);
	bytes_append(message, data, size);
}

/* Moves @part, a message or a packed list, into a field. That leaves it empty for the next. */
static inline void protobuf_move(byte_vec *message, u32 field, byte_vec *part)
{
	protobuf_bytes(message, field, part->at, part->count);
	part->count = 0;
}

#endif
