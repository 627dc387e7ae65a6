/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks and decompresses a recording's chunks. Private to the reader. */
#ifndef WPLAT_STORE_UNPACKER_H
#define WPLAT_STORE_UNPACKER_H

#include "store/recording.h"
#include "store/samples.h"

/* Sets ->file and ->end: up to the last balanced chunk before any trouble. */
void unpacker_find_sound_part(struct recording *rec, struct cursor file);

struct chunk {
	const u8 *stored; /* where its header is in the file */
	struct cursor records;
	bool chained;
};

/* Returning false stops the walk. */
typedef bool chunk_visitor(const struct chunk *chunk, void *context);

/*
 * Goes through the sound part, without the chunks of code if that is not read. Returns false if a
 * chunk cannot be decompressed, or the visitor did.
 */
bool unpacker_for_each_chunk(const struct recording *rec, chunk_visitor *visit, void *context);
/* These two go through chunks that have been loaded, and are not chained. */
void unpacker_for_each_of(const struct recording *rec, const u8 *const *chunks, size_t count,
			  chunk_visitor *visit, void *context);
void unpacker_for_each_sample(const struct recording *rec, sample_batch_visitor *visit,
			      void *context);

/* Takes the next of a chunk's @records. Returns false at their end, or if that fails. */
static inline bool chunk_next_record(struct cursor *records, u64 *tag, struct cursor *body)
{
	u64 size;

	if (!records->left)
		return false;
	if (records->left >= 2 && (records->at[0] | records->at[1]) < 0x80) {
		*tag = records->at[0];
		size = records->at[1];
		cursor_take(records, 2);
	} else {
		*tag = cursor_varint(records);
		size = cursor_varint(records);
	}
	*body = cursor_take(records, size);
	return !records->failed;
}

#endif
