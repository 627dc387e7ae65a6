// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "store/chunks.h"
#include "store/packer.h"

#define COMPRESSION_LEVEL 2 /* the next costs more, and saves 1% */
/* A smaller zstd block does not earn back its tables. */
#define MIN_BLOCK_BYTES 384

static void begin_frame(struct packer *packer, const struct chunk_header *header,
			enum packing packing)
{
	static const int min_matches[] = {
		[PACK_RECORDS] = 6, [PACK_CODE] = 4, [PACK_SAMPLES] = 7
	};
	struct cursor prefix = history_prefix(&packer->history);

	packer->zstd = packer->zstd ?: ZSTD_createCCtx();
	if (!packer->zstd)
		abort();
	ZSTD_CCtx_reset(packer->zstd, ZSTD_reset_session_and_parameters);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_strategy, ZSTD_fast);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch, min_matches[packing]);
	ZSTD_CCtx_setPledgedSrcSize(packer->zstd, header->size);
	if (header->flags & CHUNK_CHAINED)
		ZSTD_CCtx_refPrefix(packer->zstd, prefix.at, prefix.left);
}

static bool compress(struct packer *packer, struct cursor part, ZSTD_EndDirective then)
{
	ZSTD_inBuffer in = { part.at, part.left, 0 };
	byte_vec *chunk = &packer->chunk;
	size_t unwritten;

	do {
		ZSTD_outBuffer out = { vec_reserve(chunk, ZSTD_compressBound(in.size - in.pos)),
				       .pos = chunk->count };

		out.size = chunk->capacity;
		unwritten = ZSTD_compressStream2(packer->zstd, &out, &in, then);
		if (ZSTD_isError(unwritten))
			return false;
		chunk->count = out.pos;
	} while (in.pos < in.size || (unwritten && then != ZSTD_e_continue));
	return true;
}

bool packer_pack(struct packer *packer, const struct cursor *parts, size_t count, u32 flags,
		 enum packing packing)
{
	struct chunk_header header = { .flags = flags };
	size_t left, in_block = 0;

	for (size_t i = 0; i < count; i++)
		header.size += parts[i].left;
	begin_frame(packer, &header, packing);
	packer->chunk.count = 0;
	bytes_append(&packer->chunk, &header, sizeof(header));
	left = header.size;
	for (size_t i = 0; i < count; i++) {
		bool ends_block;

		in_block += parts[i].left;
		left -= parts[i].left;
		ends_block = in_block >= MIN_BLOCK_BYTES && left >= MIN_BLOCK_BYTES;
		if (!compress(packer, parts[i],
			      i + 1 == count ? ZSTD_e_end :
			      ends_block     ? ZSTD_e_flush :
					       ZSTD_e_continue))
			return false;
		in_block = ends_block ? 0 : in_block;
	}
	for (size_t i = 0; flags & CHUNK_CHAINED && i < count; i++)
		history_add(&packer->history, parts[i].at, parts[i].left);
	header.stored_size = packer->chunk.count - sizeof(header);
	header.checksum = chunk_checksum(&header, packer->chunk.at + sizeof(header));
	memcpy(packer->chunk.at, &header, sizeof(header));
	return true;
}

void packer_deinit(struct packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
	vec_deinit(&packer->history);
	vec_deinit(&packer->chunk);
}
