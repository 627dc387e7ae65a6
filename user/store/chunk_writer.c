// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "store/chunk_writer.h"
#include "util/output_wait.h"

#define MIN_CODE_CHUNK 2048 /* less is not worth two more headers */

static void write_out(struct chunk_writer *out, const void *data, size_t size)
{
	if (out->failure)
		return;
	if (out->sink ? out->sink->write(out->sink, data, size) :
			output_write_all(out->fd, data, size))
		out->failure = errno;
	else
		out->size += size;
}

void chunk_writer_init(struct chunk_writer *out, int fd, struct writer_sink *sink)
{
	struct file_header header = { .version = FORMAT_VERSION };

	*out = (struct chunk_writer){ .fd = fd, .sink = sink };
	memcpy(header.magic, FORMAT_MAGIC, sizeof(header.magic));
	write_out(out, &header, sizeof(header));
}

void chunk_writer_deinit(struct chunk_writer *out)
{
	packer_deinit(&out->packer);
	for (int section = 0; section < NR_SECTIONS; section++)
		vec_deinit(&out->sections[section]);
}

static void write_chunk(struct chunk_writer *out, const struct cursor *parts, size_t count,
			u32 flags, enum packing packing)
{
	if (packer_pack(&out->packer, parts, count, flags, packing))
		write_out(out, out->packer.chunk.at, out->packer.chunk.count);
	else
		out->failure = ENOMEM;
}

/* The bytes stay until the next record is added. */
static struct cursor take_section(struct chunk_writer *out, enum section section)
{
	byte_vec *bytes = &out->sections[section];
	struct cursor records = cursor_over(bytes->at, bytes->count);

	out->nr_waiting_bytes -= bytes->count;
	bytes->count = 0;
	return records;
}

/*
 * Code gains nothing from the history, and would push out the arguments and names that do. Each
 * chained chunk has to index the history anew, so there are two only if the order demands it.
 */
void chunk_writer_flush(struct chunk_writer *out, u32 flags)
{
	struct cursor parts[NR_SECTIONS], *code = &parts[SECTION_FRAMES];

	for (int section = 0; section < NR_SECTIONS; section++)
		parts[section] = take_section(out, section);
	if (parts[SECTION_FRAMES].left + parts[SECTION_STACKS].left < MIN_CODE_CHUNK) {
		write_chunk(out, parts, NR_SECTIONS, flags | CHUNK_CHAINED, PACK_RECORDS);
	} else if (out->code_first) {
		write_chunk(out, &parts[SECTION_TEXT], 1, CHUNK_CHAINED, PACK_RECORDS);
		write_chunk(out, code, 2, CHUNK_CODE, PACK_CODE);
		write_chunk(out, &parts[SECTION_REST], 1, flags | CHUNK_CHAINED, PACK_RECORDS);
	} else {
		write_chunk(out, (struct cursor[]){ parts[SECTION_TEXT], parts[SECTION_REST] }, 2,
			    CHUNK_CHAINED, PACK_RECORDS);
		write_chunk(out, code, 2, flags | CHUNK_CODE, PACK_CODE);
	}
	out->code_first = false;
}

void chunk_writer_flush_alone(struct chunk_writer *out, const size_t *sizes, size_t nr_sizes,
			      u32 flags, enum packing packing)
{
	auto_free struct cursor *parts = xcalloc_array(nr_sizes + 1, sizeof(*parts));
	struct cursor records = take_section(out, SECTION_REST);

	for (size_t i = 0; i < nr_sizes; i++)
		parts[i] = cursor_take(&records, sizes[i]);
	parts[nr_sizes] = records;
	write_chunk(out, parts, nr_sizes + 1, flags, packing);
}
