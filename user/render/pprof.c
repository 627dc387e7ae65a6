// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"
#include "render/gzip.h"
#include "render/pprof.h"
#include "render/protobuf.h"
#include "render/spelling.h"
#include "util/text.h"

/* The numbers of the fields, named by their message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING_TABLE = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,

	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT = 2,

	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,

	LABEL_KEY = 1,
	LABEL_STR = 2,
	LABEL_NUM = 3,
	LABEL_NUM_UNIT = 4,

	MAPPING_ID = 1,
	MAPPING_MEMORY_LIMIT = 3,
	MAPPING_FILENAME = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_INLINE_FRAMES = 10,

	LOCATION_ID = 1,
	LOCATION_MAPPING_ID = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,

	LINE_FUNCTION_ID = 1,
	LINE_LINE = 2,

	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILENAME = 4,
};

#define FLUSH_SIZE (1 << 16)

/*
 * Fields may come in any order, so strings, functions and locations are written when they are
 * first needed, between the samples.
 */
struct encoder {
	struct names *names;
	const struct recording *rec;
	struct gzip gzip;
	byte_vec profile;	/* not yet compressed */
	byte_vec message, part; /* for what is written on first need */
	byte_vec sample, list, group_locations, group_labels;
	struct interner strings;
	struct map functions;	   /* from the strings of a name and a file */
	struct map name_locations; /* of scopes, commands and stand-ins */
	u32 *frame_locations;
	u32 nr_locations;
	enum metric columns[NR_METRICS]; /* after the count of samples */
	size_t nr_columns;
};

static u32 string_for(struct encoder *encoder, const char *text)
{
	auto_free char *printable = text_printable(text);
	size_t size = strlen(printable);
	bool added;
	u32 index = interner_add(&encoder->strings, printable, size, &added);

	if (added)
		protobuf_bytes(&encoder->profile, PROFILE_STRING_TABLE, printable, size);
	return index;
}

static u32 string_for_name(struct encoder *encoder, u32 name)
{
	auto_free char *text = spell_plain(names_text(encoder->names, name));

	return string_for(encoder, text);
}

static u32 string_for_recorded(struct encoder *encoder, u32 string)
{
	return string_for(encoder, recording_string(encoder->rec, string));
}

/* It gets no system name: given one that equals the name, pprof cuts out what is in brackets. */
static u32 function_for(struct encoder *encoder, u32 name, u32 file)
{
	u32 name_string = string_for_name(encoder, name);
	u32 file_string = string_for_recorded(encoder, file);
	u64 key = (u64)name_string << 32 | file_string, id = map_get(&encoder->functions, key);

	if (id)
		return id;
	id = encoder->functions.count + 1;
	map_set(&encoder->functions, key, id);
	protobuf_number(&encoder->message, FUNCTION_ID, id);
	protobuf_number(&encoder->message, FUNCTION_NAME, name_string);
	protobuf_number(&encoder->message, FUNCTION_FILENAME, file_string);
	protobuf_move(&encoder->profile, PROFILE_FUNCTION, &encoder->message);
	return id;
}

static u32 put_location(struct encoder *encoder, u32 name, const struct frame *frame)
{
	const struct symbol *symbol = &encoder->rec->symbols.at[frame->symbol];
	u32 function = function_for(encoder, name, frame->file);

	protobuf_number(&encoder->part, LINE_FUNCTION_ID, function);
	protobuf_number(&encoder->part, LINE_LINE, frame->line);
	protobuf_number(&encoder->message, LOCATION_ID, ++encoder->nr_locations);
	protobuf_number(&encoder->message, LOCATION_MAPPING_ID, symbol->dso + 1ULL);
	protobuf_number(&encoder->message, LOCATION_ADDRESS, symbol->address + frame->offset);
	protobuf_move(&encoder->message, LOCATION_LINE, &encoder->part);
	protobuf_move(&encoder->profile, PROFILE_LOCATION, &encoder->message);
	return encoder->nr_locations;
}

static u32 location_of_frame(struct encoder *encoder, u32 id)
{
	const struct frame *frame = &encoder->rec->frames.at[id];

	if (!encoder->frame_locations[id])
		encoder->frame_locations[id] =
			put_location(encoder, names_symbol(encoder->names, frame->symbol), frame);
	return encoder->frame_locations[id];
}

static u32 location_of_name(struct encoder *encoder, u32 name)
{
	if (!map_get(&encoder->name_locations, name))
		map_set(&encoder->name_locations, name,
			put_location(encoder, name, &(struct frame){}));
	return map_get(&encoder->name_locations, name);
}

/*
 * Addresses are those in the object's own file, so each mapping spans them all. The first, which
 * pprof takes for the one program that was profiled, is the blank entry.
 */
static void put_mappings(struct encoder *encoder)
{
	byte_vec *message = &encoder->message;
	u64 id = 0;

	vec_for_each(dso, &encoder->rec->dsos) {
		protobuf_number(message, MAPPING_ID, ++id);
		protobuf_number(message, MAPPING_MEMORY_LIMIT, ~0ULL);
		protobuf_number(message, MAPPING_FILENAME, string_for_recorded(encoder, dso->path));
		protobuf_number(message, MAPPING_BUILD_ID,
				string_for_recorded(encoder, dso->build_id));
		/* Functions, files, lines and inlined frames: pprof is to look nothing up. */
		for (u32 field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
			protobuf_number(message, field, true);
		protobuf_move(&encoder->profile, PROFILE_MAPPING, message);
	}
}

static void put_value_type(struct encoder *encoder, u32 field, const char *type, const char *unit)
{
	protobuf_number(&encoder->message, VALUE_TYPE_TYPE, string_for(encoder, type));
	protobuf_number(&encoder->message, VALUE_TYPE_UNIT, string_for(encoder, unit));
	protobuf_move(&encoder->profile, field, &encoder->message);
}

/* The chosen metric goes last, since some viewers show the last whatever the default is. */
static void put_types(struct encoder *encoder, enum metric chosen)
{
	const char *unit = metric_counts_events(encoder->rec) ? "count" : "nanoseconds";

	for (enum metric metric = 0; chosen != METRIC_OFF_CPU && metric <= METRIC_CPU; metric++)
		if (metric != chosen && metric_is_recorded(metric, encoder->rec))
			encoder->columns[encoder->nr_columns++] = metric;
	encoder->columns[encoder->nr_columns++] = chosen;
	put_value_type(encoder, PROFILE_SAMPLE_TYPE, "samples", "count");
	for (size_t i = 0; i < encoder->nr_columns; i++)
		put_value_type(encoder, PROFILE_SAMPLE_TYPE, metric_infos[encoder->columns[i]].name,
			       unit);
	put_value_type(encoder, PROFILE_PERIOD_TYPE, metric_infos[METRIC_CPU].name, unit);
	protobuf_number(&encoder->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
			string_for(encoder, metric_infos[chosen].name));
}

static void add_name_label(struct encoder *encoder, const char *key, u32 name)
{
	protobuf_number(&encoder->message, LABEL_KEY, string_for(encoder, key));
	protobuf_number(&encoder->message, LABEL_STR, string_for_name(encoder, name));
	protobuf_move(&encoder->group_labels, SAMPLE_LABEL, &encoder->message);
}

/* Encodes what a group's samples share: their labels, and the outer end of their stacks. */
static void begin_group(struct encoder *encoder, const struct tally_group *group, bool with_scope)
{
	const u32 names[] = { group->stand_in, group->comm,
			      with_scope ? group->scope : TALLY_NO_NAME };

	encoder->group_locations.count = encoder->group_labels.count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i] != TALLY_NO_NAME)
			protobuf_varint(&encoder->group_locations,
					location_of_name(encoder, names[i]));
	add_name_label(encoder, "scope", group->scope);
	if (group->comm != TALLY_NO_NAME)
		add_name_label(encoder, "comm", group->comm);
	/* pprof drops a label of 0 unless it has a unit. */
	protobuf_number(&encoder->message, LABEL_KEY, string_for(encoder, "parallelism"));
	protobuf_number(&encoder->message, LABEL_NUM, group->parallelism);
	protobuf_number(&encoder->message, LABEL_NUM_UNIT, string_for(encoder, "count"));
	protobuf_move(&encoder->group_labels, SAMPLE_LABEL, &encoder->message);
}

static void put_sample(struct encoder *encoder, const struct tally_entry *entry)
{
	const struct stack *stacks = encoder->rec->stacks.at;
	byte_vec *sample = &encoder->sample, *list = &encoder->list;

	for (u32 stack = entry->stack; stack; stack = stacks[stack].caller)
		protobuf_varint(list, location_of_frame(encoder, stacks[stack].frame));
	bytes_append(list, encoder->group_locations.at, encoder->group_locations.count);
	protobuf_move(sample, SAMPLE_LOCATION_ID, list);
	protobuf_varint(list, entry->nr_samples);
	for (size_t i = 0; i < encoder->nr_columns; i++)
		protobuf_varint(list, metric_of(encoder->columns[i], entry->weight));
	protobuf_move(sample, SAMPLE_VALUE, list);
	bytes_append(sample, encoder->group_labels.at, encoder->group_labels.count);
	protobuf_move(&encoder->profile, PROFILE_SAMPLE, sample);
	if (encoder->profile.count >= FLUSH_SIZE) {
		gzip_write(&encoder->gzip, &encoder->profile);
		encoder->profile.count = 0;
	}
}

static void encoder_init(struct encoder *encoder, FILE *out, struct selection *selection)
{
	*encoder = (struct encoder){
		.names = &selection->names,
		.rec = selection->rec,
		.frame_locations = xcalloc_array(selection->rec->frames.count, sizeof(u32)),
	};
	gzip_init(&encoder->gzip, out);
	string_for(encoder, ""); /* must be string 0 */
}

static void encoder_deinit(struct encoder *encoder)
{
	gzip_write(&encoder->gzip, &encoder->profile);
	gzip_deinit(&encoder->gzip);
	vec_deinit(&encoder->profile);
	vec_deinit(&encoder->message);
	vec_deinit(&encoder->part);
	vec_deinit(&encoder->sample);
	vec_deinit(&encoder->list);
	vec_deinit(&encoder->group_locations);
	vec_deinit(&encoder->group_labels);
	interner_deinit(&encoder->strings);
	map_deinit(&encoder->functions);
	map_deinit(&encoder->name_locations);
	free(encoder->frame_locations);
}

void pprof_write(FILE *out, struct selection *selection, enum metric metric)
{
	u64 date = strtoull(recording_info(selection->rec, "date"), NULL, 10);
	struct stack_tally tally;
	struct encoder encoder;

	tally_init(&tally, selection, true);
	encoder_init(&encoder, out, selection);
	put_types(&encoder, metric);
	put_mappings(&encoder);
	protobuf_number(&encoder.profile, PROFILE_TIME_NANOS, date * NS_PER_S);
	protobuf_number(&encoder.profile, PROFILE_DURATION_NANOS, tally.elapsed_ns);
	vec_for_each(entry, &tally.entries) {
		if (entry == tally.entries.at || entry->group != entry[-1].group)
			begin_group(&encoder, &tally.groups.at[entry->group], tally.several_scopes);
		put_sample(&encoder, entry);
	}
	encoder_deinit(&encoder);
	tally_deinit(&tally);
}
