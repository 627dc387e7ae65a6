/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses records into chunks. Private to the writer. */
#ifndef WPLAT_STORE_PACKER_H
#define WPLAT_STORE_PACKER_H

#include "store/format.h"
#include "util/cursor.h"

/* All zeros is a new one. */
struct packer {
	struct ZSTD_CCtx_s *zstd;
	byte_vec history;
	byte_vec chunk; /* the latest, with its header */
};

enum packing {
	PACK_RECORDS,
	PACK_CODE,
	PACK_SAMPLES, /* columns of small numbers, in which a short repeat is only chance */
};

/*
 * Makes a chunk of the parts, one after another. A part should hold bytes of one kind, since a
 * large one gets a Huffman code of its own. Returns false if memory ran out.
 */
bool packer_pack(struct packer *packer, const struct cursor *parts, size_t count, u32 flags,
		 enum packing packing);
void packer_deinit(struct packer *packer);

#endif
