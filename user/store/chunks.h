/* SPDX-License-Identifier: GPL-2.0-only */
/* What the writer and the reader both know about chunks. */
#ifndef WPLAT_STORE_CHUNKS_H
#define WPLAT_STORE_CHUNKS_H

#include "store/format.h"
#include "util/cursor.h"

/* A chunk's flag: it has only records of code, and is not chained. */
#define CHUNK_CODE (1U << 3)

/* A reader that shows no code skips these. */
static inline bool tag_is_of_code(u64 tag)
{
	return tag == TAG_SYMBOL || tag == TAG_FRAME || tag == TAG_STACKS || tag == TAG_SYMBOL_NAME;
}

/* What the next chained chunk is compressed with. A history may hold older bytes as well. */
struct cursor history_prefix(const byte_vec *history);

#endif
