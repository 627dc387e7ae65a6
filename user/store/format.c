// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "store/format.h"

u32 chunk_checksum(const struct chunk_header *header, const void *stored)
{
	uLong sum = crc32(0, (const Bytef *)header, offsetof(struct chunk_header, checksum));

	return crc32(sum, stored, header->stored_size);
}
