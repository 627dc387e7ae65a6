// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <zstd.h>

#include "capture/import/perf_file.h"
#include "symbols/elf.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define RECORD_AGAIN "copy it again, or record again"
#define PIPE_HEADER_SIZE 16
#define MAX_EVENTS 4096
#define MAX_WINDOW_LOG 27 /* zstd's highest level needs no more */

/* The numbers that perf gives its notes, and the records that it adds to the kernel's. */
enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_IDS,
	FEATURE_HOST,
	FEATURE_RELEASE,
	FEATURE_MACHINE = 6,
	FEATURE_NR_CPUS,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENTS,
	FEATURE_FOLDER = 24,
	NR_FEATURES = 256
};

enum tool_record {
	TOOL_ATTR = 64,
	TOOL_TRACING_DATA = 66,
	TOOL_BUILD_ID,
	TOOL_END_OF_ROUND,
	TOOL_AUX_DATA = 71,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED,
	TOOL_COMPRESSED_PADDED = 83,
};

#define MISC_BUILD_ID_HAS_SIZE (1U << 15)

bool perf_file_has_magic(const void *bytes, size_t size)
{
	return size >= 8 && (!memcmp(bytes, MAGIC, 8) || !memcmp(bytes, SWAPPED_MAGIC, 8));
}

/* Reads an offset and a size from @in. */
static struct cursor take_section(struct cursor *in, struct cursor whole)
{
	cursor_take(&whole, cursor_u64(in));
	return cursor_take(&whole, cursor_u64(in));
}

static const char *take_string(struct cursor *in)
{
	struct cursor padded = cursor_take(in, cursor_u32(in));

	return cursor_text(&padded);
}

static void add_event(struct perf_file *file, struct cursor attr, struct cursor ids)
{
	struct perf_file_event *added;

	if (file->events.count == MAX_EVENTS)
		return;
	added = memset(vec_push(&file->events), 0, sizeof(*added));
	added->name = "";
	cursor_copy(&attr, &added->attr, MIN(attr.left, sizeof(added->attr)));
	while (ids.left >= sizeof(u64))
		map_set(&file->attr_of_id, cursor_u64(&ids), file->events.count);
}

static void add_build_id(struct perf_file *file, u16 misc, struct cursor body)
{
	char hex[BUILD_ID_HEX_SIZE];
	const char *path;
	u8 bytes[24];
	bool added;

	cursor_u32(&body);
	cursor_copy(&body, bytes, sizeof(bytes));
	path = cursor_text(&body);
	build_id_format(bytes, misc & MISC_BUILD_ID_HAS_SIZE ? bytes[20] : 20, hex);
	interner_add(&file->paths, path, strlen(path), &added);
	if (added)
		*vec_push(&file->build_ids) = xformat("%s", hex);
}

const char *perf_file_build_id(struct perf_file *file, const char *path)
{
	u32 index = interner_add_text(&file->paths, path);

	if (index == file->build_ids.count)
		*vec_push(&file->build_ids) = xformat("%s", "");
	return file->build_ids.at[index];
}

/* Splits off the next record. It fails at a size that cannot be right. */
static struct cursor take_record(struct cursor *in, struct perf_event_header *header)
{
	cursor_copy(in, header, sizeof(*header));
	return cursor_take(in, header->size < sizeof(*header) ? SIZE_MAX :
								header->size - sizeof(*header));
}

static void read_command_line(struct perf_file *file, struct cursor in)
{
	file->command_line.count = 0;
	for (u32 count = cursor_u32(&in); count && !in.failed; count--)
		*vec_push(&file->command_line) = (char *)take_string(&in);
	*vec_push(&file->command_line) = NULL;
}

static void read_event_names(struct perf_file *file, struct cursor in)
{
	u32 count = cursor_u32(&in), attr_size = cursor_u32(&in);

	for (u32 i = 0; i < MIN(count, file->events.count); i++) {
		u64 nr_ids;

		cursor_take(&in, attr_size);
		nr_ids = cursor_u32(&in);
		file->events.at[i].name = take_string(&in);
		cursor_take(&in, nr_ids * sizeof(u64));
	}
}

static void read_feature(struct perf_file *file, u64 feature, struct cursor in)
{
	struct perf_event_header header;

	if (feature == FEATURE_TRACING_DATA)
		file->tracing_data = in;
	else if (feature == FEATURE_HOST)
		file->host = take_string(&in);
	else if (feature == FEATURE_RELEASE)
		file->release = take_string(&in);
	else if (feature == FEATURE_MACHINE)
		file->machine = take_string(&in);
	else if (feature == FEATURE_NR_CPUS)
		file->nr_cpus = cursor_u64(&in) >> 32;
	else if (feature == FEATURE_COMMAND_LINE)
		read_command_line(file, in);
	else if (feature == FEATURE_EVENTS)
		read_event_names(file, in);
	while (feature == FEATURE_BUILD_IDS && in.left) {
		struct cursor body = take_record(&in, &header);

		add_build_id(file, header.misc, body);
	}
}

/* After the header come sections for the events and the data, and a bit for each note. */
static struct error *read_header(struct perf_file *file, struct cursor in, struct cursor whole)
{
	u64 entry_size = cursor_u64(&in), data_size, bits[NR_FEATURES / 64];
	struct cursor entries = take_section(&in, whole), rest = whole;

	cursor_take(&rest, cursor_u64(&in));
	data_size = cursor_u64(&in);
	cursor_take(&in, 2 * sizeof(u64));
	cursor_copy(&in, bits, sizeof(bits));
	if (in.failed || entries.failed || rest.failed || entry_size <= 2 * sizeof(u64))
		return error_remedy(
			error_create("%s is a perf.data file whose header is cut short or damaged",
				     file->name),
			RECORD_AGAIN);
	while (entries.left >= entry_size) {
		struct cursor attr = cursor_take(&entries, entry_size - 2 * sizeof(u64));

		add_event(file, attr, take_section(&entries, whole));
	}
	/* perf fills in the size, and writes the notes, when it ends. */
	file->cut_short = !data_size || data_size > rest.left;
	file->data = cursor_take(&rest, file->cut_short ? rest.left : data_size);
	for (int feature = 0; feature < NR_FEATURES; feature++)
		if (bits[feature / 64] >> feature % 64 & 1)
			read_feature(file, feature, take_section(&rest, whole));
	if (bits[0] >> FEATURE_FOLDER & 1)
		return error_remedy(
			error_create("%s was recorded with --threads, which wplat cannot read",
				     file->name),
			"record again without --threads");
	return NULL;
}

/* Some of perf's records have data after them that their size leaves out. */
static void skip_attachment(struct cursor *in, u32 type, struct cursor body)
{
	if (type == TOOL_TRACING_DATA)
		cursor_take(in, cursor_u32(&body));
	else if (type == TOOL_AUX_DATA)
		cursor_take(in, cursor_u64(&body));
}

/* What was written to a pipe has its events and notes among the records. */
static void read_piped_notes(struct perf_file *file)
{
	for (struct cursor in = file->data; in.left;) {
		struct perf_event_header header;
		struct cursor body = take_record(&in, &header), peek = body, attr;

		if (header.type == TOOL_ATTR) {
			attr = cursor_take(&body, cursor_u64(&peek) >> 32);
			add_event(file, attr, body);
		} else if (header.type == TOOL_FEATURE) {
			u64 feature = cursor_u64(&body);

			read_feature(file, feature, body);
		} else if (header.type == TOOL_BUILD_ID) {
			add_build_id(file, header.misc, body);
		} else if (header.type == TOOL_TRACING_DATA) {
			struct cursor after = in;

			file->tracing_data = cursor_take(&after, cursor_u32(&peek));
		}
		skip_attachment(&in, header.type, body);
	}
}

struct error *perf_file_init(struct perf_file *file, const void *bytes, size_t size,
			     const char *name)
{
	struct cursor whole = cursor_over(bytes, size), in = whole;
	struct error *error = NULL;

	*file = (struct perf_file){ .name = name, .host = "", .release = "", .machine = "" };
	if (memcmp(cursor_take(&in, 8).at, MAGIC, 8) != 0)
		return error_create(
			"%s is a perf.data file from a big-endian machine, which wplat cannot read",
			name);
	if (cursor_u64(&in) == PIPE_HEADER_SIZE) {
		file->data = in;
		read_piped_notes(file);
	} else {
		error = read_header(file, in, whole);
	}
	if (!error && !file->events.count)
		error = error_remedy(
			error_create("%s is a perf.data file that describes no event", name),
			RECORD_AGAIN);
	return error;
}

void perf_file_deinit(struct perf_file *file)
{
	vec_for_each(build_id, &file->build_ids)
		free(*build_id);
	vec_deinit(&file->build_ids);
	vec_deinit(&file->events);
	vec_deinit(&file->command_line);
	map_deinit(&file->attr_of_id);
	interner_deinit(&file->paths);
}

int perf_file_event_of(const struct perf_file *file, const struct perf_event_header *record)
{
	u64 id = file->events.count > 1 ? perf_record_id(&file->events.at->attr, record) : 0;

	return id ? (int)map_get(&file->attr_of_id, id) - 1 : 0;
}

struct walk {
	perf_file_visitor *visit;
	void *context;
	ZSTD_DStream *zstd;
	byte_vec inflated; /* ends in part of a record, which the next compressed one completes */
	u64 aligned[(UINT16_MAX + 1) / sizeof(u64)];
};

static void pass_on(struct walk *walk, const struct perf_event_header *header, struct cursor body)
{
	const void *record = body.at - sizeof(*header);

	if (header->type == TOOL_END_OF_ROUND)
		walk->visit(NULL, walk->context);
	else if (header->type < TOOL_ATTR)
		walk->visit((size_t)record % 8 ? memcpy(walk->aligned, record, header->size) :
						 record,
			    walk->context);
}

/* Returns false at a record that can never be completed. */
static bool pass_on_inflated(struct walk *walk)
{
	struct cursor in = cursor_over(walk->inflated.at, walk->inflated.count);
	struct perf_event_header header;
	size_t left;

	for (;;) {
		struct cursor body;

		left = in.left;
		body = take_record(&in, &header);
		if (in.failed)
			break;
		pass_on(walk, &header, body);
	}
	memmove(walk->inflated.at, walk->inflated.at + walk->inflated.count - left, left);
	walk->inflated.count = left;
	return left < sizeof(header) || header.size >= sizeof(header);
}

static bool inflate(struct walk *walk, struct cursor body)
{
	ZSTD_inBuffer in = { body.at, body.left, 0 };
	ZSTD_outBuffer out = { .size = ZSTD_DStreamOutSize() };

	do {
		out.dst = vec_reserve(&walk->inflated, out.size) + walk->inflated.count;
		out.pos = 0;
		if (ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in)))
			return false;
		walk->inflated.count += out.pos;
		if (!pass_on_inflated(walk))
			return false;
	} while (in.pos < in.size || out.pos == out.size);
	return true;
}

struct error *perf_file_for_each(struct perf_file *file, perf_file_visitor *visit, void *context)
{
	auto_free struct walk *walk = xnew(struct walk);
	struct cursor in = file->data;

	walk->visit = visit;
	walk->context = context;
	walk->zstd = ZSTD_createDStream();
	if (!walk->zstd)
		return error_create("cannot start to decompress %s", file->name);
	ZSTD_DCtx_setParameter(walk->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	while (in.left && !in.failed) {
		struct perf_event_header header;
		struct cursor body = take_record(&in, &header);

		if (in.failed)
			break;
		if (header.type == TOOL_COMPRESSED_PADDED)
			body = cursor_take(&body, cursor_u64(&body));
		if (header.type == TOOL_COMPRESSED || header.type == TOOL_COMPRESSED_PADDED)
			in.failed = body.failed || !inflate(walk, body);
		else
			pass_on(walk, &header, body);
		skip_attachment(&in, header.type, body);
	}
	file->cut_short |= in.failed;
	ZSTD_freeDStream(walk->zstd);
	vec_deinit(&walk->inflated);
	return NULL;
}
