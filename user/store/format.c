// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "store/format.h"

u32 chunk_checksum(const struct chunk_header *header, const void *stored)
{
	uLong sum = crc32(0, (const Bytef *)header, offsetof(struct chunk_header, checksum));

	return crc32(sum, stored, header->stored_size);
}

void history_add(byte_vec *history, const u8 *records, size_t size)
{
	size_t added = MIN(size, FORMAT_HISTORY),
	       kept = MIN(history->count, FORMAT_HISTORY - added);

	if (kept)
		memmove(history->at, history->at + history->count - kept, kept);
	history->count = kept;
	if (added)
		bytes_append(history, records + size - added, added);
}
