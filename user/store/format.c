// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "store/chunks.h"

/* Older bytes are dropped only at this size, so that few chunks pay for moving the others. */
#define MAX_HISTORY (4 * FORMAT_HISTORY)

u32 chunk_checksum(const struct chunk_header *header, const void *stored)
{
	uLong sum = crc32(0, (const Bytef *)header, offsetof(struct chunk_header, checksum));

	return crc32(sum, stored, header->stored_size);
}

void history_add(byte_vec *history, const u8 *records, size_t size)
{
	size_t added = MIN(size, FORMAT_HISTORY);

	if (history->count + added > MAX_HISTORY) {
		size_t kept = FORMAT_HISTORY - added;

		memmove(history->at, history->at + history->count - kept, kept);
		history->count = kept;
	}
	if (added)
		bytes_append(history, records + size - added, added);
}

struct cursor history_prefix(const byte_vec *history)
{
	struct cursor bytes = cursor_over(history->at, history->count);

	cursor_take(&bytes, bytes.left - MIN(bytes.left, FORMAT_HISTORY));
	return bytes;
}
