// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/names.h"
#include "capture/import/perf_file.h"
#include "capture/import/perf_stream.h"
#include "capture/import/tracing_data.h"
#include "store/events.h"
#include "symbols/elf.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define FIRST_MAGIC "PERFFILE"
#define MAGIC_SIZE 8
#define RECORD_AGAIN "copy it again, or record again"
#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE (2 * sizeof(u64))
#define UPDATE_OF_NAME 2

bool perf_file_has_magic(const void *bytes, size_t size)
{
	return size >= MAGIC_SIZE &&
	       (!memcmp(bytes, MAGIC, MAGIC_SIZE) || !memcmp(bytes, SWAPPED_MAGIC, MAGIC_SIZE) ||
		!memcmp(bytes, FIRST_MAGIC, MAGIC_SIZE));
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

const char *perf_file_text(const struct perf_file *file, enum perf_feature feature)
{
	struct cursor in = file->features[feature];

	return take_string(&in);
}

/* One more than the limit is kept, so that it can be told that there were too many. */
static void add_event(struct perf_file *file, struct cursor attr, struct cursor ids)
{
	struct perf_file_event *added;

	if (file->events.count > FORMAT_MAX_EVENTS)
		return;
	added = memset(vec_push(&file->events), 0, sizeof(*added));
	cursor_copy(&attr, &added->attr, MIN(attr.left, sizeof(added->attr)));
	while (ids.left >= sizeof(u64))
		map_set(&file->event_of_id, cursor_u64(&ids), file->events.count);
}

/* @number is its index + 1. */
static void name_event(struct perf_file *file, u64 number, const char *name)
{
	if (!number || number > file->events.count || !*name)
		return;
	free(file->events.at[number - 1].name);
	file->events.at[number - 1].name = xstrndup_text(name, FORMAT_MAX_EVENT_NAME);
}

static void read_event_names(struct perf_file *file, struct cursor in)
{
	u32 count = cursor_u32(&in), attr_size = cursor_u32(&in);

	for (u32 number = 1; number <= MIN(count, FORMAT_MAX_EVENTS) && !in.failed; number++) {
		struct cursor ids;
		const char *name;
		u64 nr_ids;

		cursor_take(&in, attr_size);
		nr_ids = cursor_u32(&in);
		name = take_string(&in);
		ids = cursor_take(&in, nr_ids * sizeof(u64));
		name_event(file, nr_ids ? map_get(&file->event_of_id, cursor_u64(&ids)) : number,
			   name);
	}
}

/* As perf would have spelled it. */
static char *name_from_attr(const struct perf_file *file, const struct perf_event_attr *attr)
{
	const char *modifier = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	auto_free char *generic = event_generic_name(attr->type, attr->config);

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return tracing_data_name(file->tracing_data, attr->config) ?:
			       xformat("tracepoint-%llu", attr->config);
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return xformat("mem:%#llx%s", attr->bp_addr, modifier);
	if (attr->type == PERF_TYPE_RAW)
		return xformat("r%llx%s", attr->config, modifier);
	return generic ? xformat("%s%s", generic, modifier) :
			 xformat("pmu%u/config=%#llx/%s", attr->type, attr->config,
				 modifier + !!*modifier);
}

static void add_build_id(struct perf_file *file, struct raw_record *record)
{
	char hex[BUILD_ID_HEX_SIZE];
	const char *path;
	u8 bytes[24];
	bool added;

	cursor_u32(&record->body);
	cursor_copy(&record->body, bytes, sizeof(bytes));
	path = cursor_text(&record->body);
	build_id_format(bytes, record->header.misc & MISC_BUILD_ID_HAS_SIZE ? bytes[20] : 20, hex);
	interner_add(&file->paths, path, strlen(path), &added);
	if (added)
		*vec_push(&file->build_ids) = xformat("%s", hex);
}

static void read_build_ids(struct perf_file *file, struct cursor in)
{
	struct raw_record record;

	while (perf_stream_split(&in, &record) == STREAM_WHOLE)
		add_build_id(file, &record);
}

const char *perf_file_build_id(struct perf_file *file, const char *path)
{
	u32 index = interner_add_text(&file->paths, path);

	if (index == file->build_ids.count)
		*vec_push(&file->build_ids) = xformat("%s", "");
	return file->build_ids.at[index];
}

static void read_command_line(struct perf_file *file, struct cursor in)
{
	for (u32 count = cursor_u32(&in); count && !in.failed; count--)
		*vec_push(&file->command_line) = (char *)take_string(&in);
	*vec_push(&file->command_line) = NULL;
}

static void read_features(struct perf_file *file)
{
	struct cursor cpus = file->features[FEATURE_NR_CPUS];

	file->host = perf_file_text(file, FEATURE_HOST);
	file->release = perf_file_text(file, FEATURE_RELEASE);
	file->machine = perf_file_text(file, FEATURE_MACHINE);
	file->nr_cpus = cursor_u64(&cpus) >> 32; /* the online ones */
	file->tracing_data = file->features[FEATURE_TRACING_DATA];
	read_command_line(file, file->features[FEATURE_COMMAND_LINE]);
	read_build_ids(file, file->features[FEATURE_BUILD_IDS]);
	read_event_names(file, file->features[FEATURE_EVENTS]);
	for (size_t i = 0; i < file->events.count; i++) {
		auto_free char *name = file->events.at[i].name ?
					       NULL :
					       name_from_attr(file, &file->events.at[i].attr);

		name_event(file, i + 1, name ?: "");
	}
}

/* After the header come sections for the events and the data, and a bit for each feature. */
static struct error *read_header(struct perf_file *file, struct cursor in, struct cursor whole)
{
	u64 entry_size = cursor_u64(&in), data_size, bits[NR_FEATURES / 64];
	struct cursor entries = take_section(&in, whole), rest = whole;
	size_t id_bytes = 0;

	cursor_take(&rest, cursor_u64(&in));
	data_size = cursor_u64(&in);
	cursor_take(&in, SECTION_SIZE);
	cursor_copy(&in, bits, sizeof(bits));
	while (entry_size > SECTION_SIZE && entries.left >= entry_size && id_bytes <= whole.left) {
		struct cursor attr = cursor_take(&entries, entry_size - SECTION_SIZE);
		struct cursor ids = take_section(&entries, whole);

		id_bytes += ids.left;
		entries.failed |= ids.failed;
		add_event(file, attr, ids);
	}
	if (in.failed || entries.failed || rest.failed || entry_size <= SECTION_SIZE ||
	    id_bytes > whole.left)
		return error_remedy(
			error_create("%s is a perf.data file whose header is cut short or damaged",
				     file->name),
			RECORD_AGAIN);
	/* perf fills in the size, and writes the features, when it ends. */
	file->cut_short = !data_size || data_size > rest.left;
	file->data = cursor_take(&rest, file->cut_short ? rest.left : data_size);
	for (int feature = 0; feature < NR_FEATURES; feature++) {
		struct cursor section;

		if (!(bits[feature / 64] >> feature % 64 & 1))
			continue;
		section = take_section(&rest, whole);
		file->features[feature] = rest.failed ? cursor_over(whole.at, 0) : section;
		file->cut_short |= rest.failed || section.failed;
	}
	return NULL;
}

static void take_header_record(struct perf_file *file, struct raw_record *record)
{
	struct cursor body = record->body;
	u64 first = cursor_u64(&body);

	if (record->header.type == TOOL_ATTR) {
		struct cursor attr = cursor_take(&record->body, first >> 32);

		add_event(file, attr, record->body);
	} else if (record->header.type == TOOL_FEATURE && first < NR_FEATURES) {
		file->features[first] = body;
	} else if (record->header.type == TOOL_BUILD_ID) {
		add_build_id(file, record);
	} else if (record->header.type == TOOL_TRACING_DATA) {
		file->features[FEATURE_TRACING_DATA] = record->attachment;
	} else if (record->header.type == TOOL_EVENT_UPDATE && first == UPDATE_OF_NAME) {
		u64 number = map_get(&file->event_of_id, cursor_u64(&body));

		name_event(file, number, cursor_text(&body));
	}
}

/* A pipe has its events and features among its records, where simpleperf has its tracing data. */
static void read_header_records(struct perf_file *file)
{
	struct cursor in = file->data;
	struct raw_record record;
	enum stream_end end;

	while ((end = perf_stream_split(&in, &record)) == STREAM_WHOLE)
		take_header_record(file, &record);
	file->cut_short |= end == STREAM_CUT_SHORT && in.left;
}

static struct error *check_events(const struct perf_file *file)
{
	if (!file->events.count)
		return error_remedy(error_create("%s is a perf.data file that %s", file->name,
						 file->cut_short ?
							 "is cut short before its first event" :
							 "describes no event"),
				    RECORD_AGAIN);
	if (file->events.count > FORMAT_MAX_EVENTS)
		return error_remedy(
			error_create("%s has more than %d events, which is wplat's limit",
				     file->name, FORMAT_MAX_EVENTS),
			"record fewer at a time");
	return NULL;
}

struct error *perf_file_init(struct perf_file *file, struct cursor bytes, const char *name)
{
	struct cursor in = bytes;
	struct error *error = NULL;
	char magic[MAGIC_SIZE];
	bool piped;

	*file = (struct perf_file){ .name = name };
	cursor_copy(&in, magic, sizeof(magic));
	if (memcmp(magic, MAGIC, sizeof(magic)) != 0)
		return error_remedy(
			error_create("%s is a perf.data file %s, which wplat cannot read", name,
				     !memcmp(magic, FIRST_MAGIC, sizeof(magic)) ?
					     "in the first version of the format" :
					     "from a big-endian machine"),
			"read it with perf report");
	piped = cursor_u64(&in) == PIPE_HEADER_SIZE;
	if (piped)
		file->data = in;
	else
		error = read_header(file, in, bytes);
	if (!error && (piped || perf_file_is_simpleperfs(file)))
		read_header_records(file);
	error = error ?: check_events(file);
	if (!error)
		read_features(file);
	return error;
}

void perf_file_deinit(struct perf_file *file)
{
	vec_for_each(build_id, &file->build_ids)
		free(*build_id);
	vec_for_each(event, &file->events)
		free(event->name);
	vec_deinit(&file->build_ids);
	vec_deinit(&file->events);
	vec_deinit(&file->command_line);
	map_deinit(&file->event_of_id);
	interner_deinit(&file->paths);
}

enum decode_fault perf_file_decode(const struct perf_file *file,
				   const struct perf_event_header *header,
				   struct perf_record *record, u32 *event)
{
	u64 id = file->events.count > 1 ? perf_record_id(&file->events.at->attr, header) : 0;
	u64 number = id ? map_get(&file->event_of_id, id) : 1;

	/* What a tool made up is laid out as the first event's, whatever id it was given. */
	if (!number && header->type == PERF_RECORD_SAMPLE)
		return DECODE_NO_EVENT;
	*event = number ? number - 1 : 0;
	if (!perf_record_parse(record, &file->events.at[*event].attr, header))
		return DECODE_TOO_SHORT;
	/* A trace that was decoded without its timestamps. */
	if (record->time == ~0ULL)
		record->time = 0;
	return record->time >> FORMAT_TIME_BITS ? DECODE_BAD_TIME : DECODE_OK;
}
