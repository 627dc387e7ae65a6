/* SPDX-License-Identifier: GPL-2.0-only */
/* Gathers encoded records, orders them into chunks and writes those. Private to the writer. */
#ifndef WPLAT_STORE_CHUNK_WRITER_H
#define WPLAT_STORE_CHUNK_WRITER_H

#include "store/chunks.h"
#include "store/packer.h"
#include "store/writer_sink.h"

/* Records are gathered by kind, which compresses better. None refers to one in a later section. */
enum section {
	SECTION_TEXT,	/* strings and DSOs */
	SECTION_FRAMES, /* and symbols */
	SECTION_STACKS,
	SECTION_REST,
	NR_SECTIONS
};

struct chunk_writer {
	int fd;
	struct writer_sink *sink; /* in the place of that, or NULL */
	int failure;		  /* the errno of the first; nothing is written after it */
	u64 size;
	struct packer packer;
	byte_vec sections[NR_SECTIONS];
	size_t nr_waiting_bytes; /* in those */
	bool code_first;	 /* a record of SECTION_REST names a stack that is still waiting */
};

/* Writes the file's header. */
void chunk_writer_init(struct chunk_writer *out, int fd, struct writer_sink *sink);
void chunk_writer_deinit(struct chunk_writer *out);
/* Writes the waiting records as one to three chunks, of which the last has @flags. */
void chunk_writer_flush(struct chunk_writer *out, u32 flags);
/*
 * Writes the waiting records, which are all of SECTION_REST, as a chunk that stands alone. The
 * first @nr_sizes parts of it, for packer_pack(), have these @sizes.
 */
void chunk_writer_flush_alone(struct chunk_writer *out, const size_t *sizes, size_t nr_sizes,
			      u32 flags, enum packing packing);

static inline enum section section_of(enum record_tag tag)
{
	if (tag == TAG_STRING || tag == TAG_DSO)
		return SECTION_TEXT;
	if (tag == TAG_STACKS)
		return SECTION_STACKS;
	return tag_is_of_code(tag) ? SECTION_FRAMES : SECTION_REST;
}

/* Empties @body. */
static inline void chunk_writer_add(struct chunk_writer *out, enum record_tag tag, byte_vec *body)
{
	byte_vec *section = &out->sections[section_of(tag)];
	size_t size = body->count;
	u8 *start = vec_reserve(section, 2 * VARINT_MAX_BYTES + size) + section->count;
	u8 *end = varint_write(varint_write(start, tag), size);

	if (size)
		end = mempcpy(end, body->at, size);
	section->count += end - start;
	out->nr_waiting_bytes += end - start;
	body->count = 0;
}

#endif
