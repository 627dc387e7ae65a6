// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <zstd.h>

#include "store/chunks.h"
#include "store/read_ahead.h"
#include "store/unpacker.h"

#define RELEASE_BYTES (1UL << 20)

/* Reading has got from @from to @to, so the mapped pages before that are not needed for now. */
static void release_pages(const struct recording *rec, const u8 *from, const u8 *to)
{
	size_t start = roundup((size_t)rec->file.at, RELEASE_BYTES);
	size_t end = (size_t)to / RELEASE_BYTES * RELEASE_BYTES;

	if (rec->how & READ_MAPPED && end > MAX((size_t)from, start))
		madvise((void *)start, end - start, MADV_DONTNEED);
}

void unpacker_find_sound_part(struct recording *rec, struct cursor file)
{
	struct cursor rest = file;

	rec->file = cursor_over(file.at, 0);
	rec->end = RECORDING_CUT_SHORT;
	while (rec->end == RECORDING_CUT_SHORT) {
		struct chunk_header header;
		struct cursor stored;

		cursor_copy(&rest, &header, sizeof(header));
		/* If the frame is all there, the file was not cut: the size is wrong. */
		if (header.stored_size > rest.left &&
		    !ZSTD_isError(ZSTD_findFrameCompressedSize(rest.at, rest.left)))
			rec->end = RECORDING_DAMAGED;
		stored = cursor_take(&rest, header.stored_size);
		if (header.size > FORMAT_MAX_CHUNK ||
		    header.stored_size > ZSTD_COMPRESSBOUND(FORMAT_MAX_CHUNK))
			rec->end = RECORDING_DAMAGED;
		if (rest.failed || rec->end == RECORDING_DAMAGED)
			return;
		if (header.checksum != chunk_checksum(&header, stored.at)) {
			rec->end = RECORDING_DAMAGED;
			return;
		}
		release_pages(rec, stored.at - sizeof(header), rest.at);
		if (header.flags & CHUNK_BALANCED)
			rec->file.left = file.left - rest.left;
		if (header.flags & CHUNK_LAST)
			rec->end = RECORDING_WHOLE;
	}
}

struct unpacker {
	ZSTD_DCtx *zstd;
	byte_vec history;
};

static void unpacker_deinit(struct unpacker *unpacker)
{
	vec_deinit(&unpacker->history);
	ZSTD_freeDCtx(unpacker->zstd);
}

/* @stored is in the sound part. */
static struct chunk_header header_at(const u8 *stored)
{
	struct chunk_header header;

	memcpy(&header, stored, sizeof(header));
	return header;
}

static const u8 *end_of(const u8 *stored)
{
	return stored + sizeof(struct chunk_header) + header_at(stored).stored_size;
}

static void release_up_to(const struct recording *rec, const u8 **done, const u8 *last_chunk)
{
	const u8 *end = end_of(last_chunk);

	release_pages(rec, *done, end);
	*done = end;
}

/* Appends the chunk's records. */
static bool unpack(struct unpacker *unpacker, const u8 *stored, byte_vec *out)
{
	struct cursor prefix = history_prefix(&unpacker->history);
	struct chunk_header header = header_at(stored);
	u8 *records = vec_reserve(out, header.size) + out->count;

	unpacker->zstd = unpacker->zstd ?: ZSTD_createDCtx();
	if (!unpacker->zstd)
		abort();
	if (header.flags & CHUNK_CHAINED)
		ZSTD_DCtx_refPrefix(unpacker->zstd, prefix.at, prefix.left);
	if (ZSTD_decompressDCtx(unpacker->zstd, records, header.size, stored + sizeof(header),
				header.stored_size) != header.size)
		return false;
	if (header.flags & CHUNK_CHAINED)
		history_add(&unpacker->history, records, header.size);
	out->count += header.size;
	return true;
}

/* An item for the reader is a struct unpacked, and then the chunk's records. */
struct unpacked {
	const u8 *stored;
	struct chunk_header header; /* a copy, since the file's page may have been let go */
};

struct chunk_walk {
	const struct recording *rec;
	chunk_visitor *visit;
	void *context;
	const u8 *const *chunks;
	size_t count;
	bool failed; /* the producer's, until it has ended */
};

static bool pass_chunk(struct chunk_walk *walk, struct read_ahead *ahead, struct unpacker *unpacker,
		       const u8 *stored)
{
	byte_vec *items = read_ahead_buffer(ahead);
	struct unpacked item = { stored, header_at(stored) };

	bytes_append(items, &item, sizeof(item));
	if (unpack(unpacker, stored, items))
		return read_ahead_pass(ahead);
	items->count -= sizeof(item);
	walk->failed = true;
	return false;
}

static void pass_all_chunks(struct read_ahead *ahead, void *context)
{
	struct chunk_walk *walk = context;
	const struct recording *rec = walk->rec;
	struct unpacker unpacker = {};

	for (const u8 *at = rec->file.at; at < rec->file.at + rec->file.left;) {
		bool is_code = (header_at(at).flags & (CHUNK_CODE | CHUNK_CHAINED)) == CHUNK_CODE;

		if (!(is_code && rec->how & READ_NO_CODE) &&
		    !pass_chunk(walk, ahead, &unpacker, at))
			break;
		release_up_to(rec, &at, at);
	}
	unpacker_deinit(&unpacker);
}

static void pass_listed_chunks(struct read_ahead *ahead, void *context)
{
	struct chunk_walk *walk = context;
	const u8 *done = walk->rec->file.at;
	struct unpacker unpacker = {};

	for (size_t i = 0; i < walk->count && pass_chunk(walk, ahead, &unpacker, walk->chunks[i]);
	     i++) {
		release_up_to(walk->rec, &done, walk->chunks[i]);
	}
	unpacker_deinit(&unpacker);
}

static bool visit_chunks(u8 *items, size_t size, void *context)
{
	const struct chunk_walk *walk = context;

	for (struct cursor rest = cursor_over(items, size); rest.left;) {
		struct unpacked item;
		struct chunk chunk;

		cursor_copy(&rest, &item, sizeof(item));
		chunk = (struct chunk){ item.stored, cursor_take(&rest, item.header.size),
					item.header.flags & CHUNK_CHAINED };
		if (!walk->visit(&chunk, walk->context))
			return false;
	}
	return true;
}

bool unpacker_for_each_chunk(const struct recording *rec, chunk_visitor *visit, void *context)
{
	struct chunk_walk walk = { rec, visit, .context = context };

	return read_ahead_run(pass_all_chunks, visit_chunks, &walk, rec->file.left) && !walk.failed;
}

void unpacker_for_each_of(const struct recording *rec, const u8 *const *chunks, size_t count,
			  chunk_visitor *visit, void *context)
{
	struct chunk_walk walk = { rec, visit, context, chunks, .count = count };

	read_ahead_run(pass_listed_chunks, visit_chunks, &walk, rec->file.left);
}

/* Here an item is a sample. */
struct sample_walk {
	const struct recording *rec;
	sample_batch_visitor *visit;
	void *context;
};

static void pass_samples(struct sample *samples, size_t count, void *ahead)
{
	bytes_append(read_ahead_buffer(ahead), samples, count * sizeof(*samples));
	read_ahead_pass(ahead);
}

static void pass_all_samples(struct read_ahead *ahead, void *context)
{
	const struct recording *rec = ((struct sample_walk *)context)->rec;
	u32 unwanted = rec->how & READ_NO_CODE ? SAMPLES_NO_STACKS : 0;
	const u8 *done = rec->file.at;
	struct unpacker unpacker = {};
	byte_vec bytes = {};

	vec_for_each(stored, &rec->chunks_with_samples) {
		struct cursor records, body;
		u64 tag;

		bytes.count = 0;
		unpack(&unpacker, *stored, &bytes);
		records = cursor_over(bytes.at, bytes.count);
		while (chunk_next_record(&records, &tag, &body))
			if (tag == TAG_SAMPLES)
				samples_decode(&body, unwanted, pass_samples, ahead);
		release_up_to(rec, &done, *stored);
	}
	vec_deinit(&bytes);
	unpacker_deinit(&unpacker);
}

static bool visit_samples(u8 *items, size_t size, void *context)
{
	const struct sample_walk *walk = context;

	walk->visit((struct sample *)items, size / sizeof(struct sample), walk->context);
	return true;
}

void unpacker_for_each_sample(const struct recording *rec, sample_batch_visitor *visit,
			      void *context)
{
	read_ahead_run(pass_all_samples, visit_samples,
		       &(struct sample_walk){ rec, visit, context }, rec->file.left);
}
