// SPDX-License-Identifier: GPL-2.0-only
/* An input is tried as a file, and as the records of one sound chunk, to get past the checksum. */
#include <zstd.h>

#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct {
		struct file_header file;
		struct chunk_header chunk;
	} headers = { .file.version = FORMAT_VERSION,
		      .chunk = { .size = size, .flags = CHUNK_BALANCED | CHUNK_LAST } };
	size_t bound = ZSTD_compressBound(size);
	auto_free u8 *file = xcalloc_array(sizeof(headers) + bound, 1);

	exercise(data, size);
	memcpy(headers.file.magic, FORMAT_MAGIC, sizeof(headers.file.magic));
	headers.chunk.stored_size = ZSTD_compress(file + sizeof(headers), bound, data, size, -5);
	headers.chunk.checksum = chunk_checksum(&headers.chunk, file + sizeof(headers));
	memcpy(file, &headers, sizeof(headers));
	exercise(file, sizeof(headers) + headers.chunk.stored_size);
	return 0;
}
