// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/flame.h"
#include "render/export/pprof.h"
#include "render/format/gzip.h"
#include "render/format/protobuf.h"
#include "render/format/spelling.h"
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
	PROFILE_PERIOD = 12,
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
	byte_vec given_labels;
	byte_vec profile;	       /* not yet compressed */
	byte_vec message, part, lines; /* for what is written on first need */
	byte_vec sample, list, group_locations, group_labels;
	struct interner strings;
	struct map functions;	   /* from the strings of a name and a file */
	struct map name_locations; /* of scopes, commands and stand-ins */
	u32 *frame_locations;
	struct interner chains; /* of a function's frame and those inlined into it */
	u32_vec chain_locations, frame_ids;
	u32 nr_locations;
	enum metric columns[NR_METRICS];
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

static void add_line(struct encoder *encoder, u32 name, const struct frame *frame)
{
	protobuf_number(&encoder->part, LINE_FUNCTION_ID, function_for(encoder, name, frame->file));
	protobuf_number(&encoder->part, LINE_LINE, frame->line);
	protobuf_move(&encoder->lines, LOCATION_LINE, &encoder->part);
}

/* With the lines that have been added since the last. */
static u32 put_location(struct encoder *encoder, const struct frame *frame)
{
	const struct symbol *symbol = &encoder->rec->symbols.at[frame->symbol];

	protobuf_number(&encoder->lines, LOCATION_ID, ++encoder->nr_locations);
	protobuf_number(&encoder->lines, LOCATION_MAPPING_ID, symbol->dso + 1ULL);
	protobuf_number(&encoder->lines, LOCATION_ADDRESS, symbol->address + frame->offset);
	protobuf_move(&encoder->profile, PROFILE_LOCATION, &encoder->lines);
	return encoder->nr_locations;
}

/* One location holds a function and all that is inlined there. Moves *@stack on to their caller. */
static u32 location_of_frames(struct encoder *encoder, u32 *stack)
{
	const struct frame *frames = encoder->rec->frames.at;
	u32_vec *ids = &encoder->frame_ids;
	u32 *location, id, chain;

	ids->count = 0;
	do {
		id = encoder->rec->stacks.at[*stack].frame;
		*vec_push(ids) = id;
		*stack = encoder->rec->stacks.at[*stack].caller;
	} while (*stack && frames[id].flags & FRAME_INLINED);
	location = &encoder->frame_locations[id];
	if (ids->count > 1) {
		chain = interner_add(&encoder->chains, ids->at, ids->count * sizeof(id), NULL);
		location = vec_slot(&encoder->chain_locations, chain);
	}
	if (*location)
		return *location;
	vec_for_each(each, ids)
		add_line(encoder, names_symbol(encoder->names, frames[*each].symbol),
			 &frames[*each]);
	*location = put_location(encoder, &frames[id]);
	return *location;
}

static u32 location_of_name(struct encoder *encoder, u32 name)
{
	if (!map_get(&encoder->name_locations, name)) {
		add_line(encoder, name, &(struct frame){});
		map_set(&encoder->name_locations, name, put_location(encoder, &(struct frame){}));
	}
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

static void put_metric(struct encoder *encoder, u32 field, enum metric metric)
{
	const char *name = metric_infos[metric].name;
	bool is_time = metric_infos[metric].unit == METRIC_IN_NANOSECONDS;

	if (metric >= METRIC_COUNTER) {
		const struct group_counter *counter =
			recording_counter(encoder->rec, metric - METRIC_COUNTER);

		name = counter->name;
		is_time = counter->unit == UNIT_NANOSECONDS;
	}
	put_value_type(encoder, field, name,
		       is_time		       ? "nanoseconds" :
		       metric == METRIC_SERIAL ? "65536ths" :
						 "count");
}

/* In the unit of the period's type, or 0: an event other than a clock has none at a given rate. */
static u64 period_of(const struct recording *rec)
{
	u64 frequency = strtoull(recording_info(rec, "frequency"), NULL, 10);
	u64 period = strtoull(recording_info(rec, "period"), NULL, 10);

	if (strstr(recording_info(rec, "event"), "-clock"))
		return period || !frequency ? period : NS_PER_S / frequency;
	return metric_of_overhead(rec) == METRIC_EVENTS ? period : 0;
}

/* The chosen metric goes last, since some viewers show the last whatever the default is. */
static u32 put_types(struct encoder *encoder, enum metric chosen)
{
	u32 counters = metrics_of_event(encoder->rec) & ~METRIC_BIT(METRIC_SERIAL);
	u32 others = metric_needs_waits(chosen) ?
			     0 :
			     metrics_recorded(METRICS_OF_TIME, encoder->rec) | counters;

	encoder->columns[encoder->nr_columns++] = METRIC_SAMPLES;
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (metric != chosen && others & METRIC_BIT(metric))
			encoder->columns[encoder->nr_columns++] = metric;
	encoder->columns[encoder->nr_columns++] = chosen;
	for (size_t i = 0; i < encoder->nr_columns; i++)
		put_metric(encoder, PROFILE_SAMPLE_TYPE, encoder->columns[i]);
	put_metric(encoder, PROFILE_PERIOD_TYPE, metric_of_overhead(encoder->rec));
	protobuf_number(&encoder->profile, PROFILE_PERIOD, period_of(encoder->rec));
	protobuf_number(&encoder->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
			string_for(encoder, metric_infos[chosen].name));
	return others | METRIC_BIT(chosen) | METRIC_BIT(METRIC_SAMPLES);
}

static void add_name_label(struct encoder *encoder, const char *key, u32 name)
{
	protobuf_number(&encoder->message, LABEL_KEY, string_for(encoder, key));
	protobuf_number(&encoder->message, LABEL_STR, string_for_name(encoder, name));
	protobuf_move(&encoder->group_labels, SAMPLE_LABEL, &encoder->message);
}

bool pprof_has_label(const char *key)
{
	return !strcmp(key, "scope") || !strcmp(key, "comm") || !strcmp(key, "parallelism");
}

static void encode_given_labels(struct encoder *encoder, const export_label_vec *labels)
{
	vec_for_each(label, labels) {
		protobuf_number(&encoder->message, LABEL_KEY, string_for(encoder, label->key));
		protobuf_number(&encoder->message, LABEL_STR, string_for(encoder, label->value));
		protobuf_move(&encoder->given_labels, SAMPLE_LABEL, &encoder->message);
	}
}

/* Encodes what a group's samples share: their labels, and the outer end of their stacks. */
static void begin_group(struct encoder *encoder, const struct selection *selection,
			const struct table *table, u32 row)
{
	const struct sample_labels *labels = table_labels(table, row);
	u32 scope = names_string(encoder->names, selection_scope(selection, labels->place)->name);
	byte_vec *locations = &encoder->group_locations;

	locations->count = encoder->group_labels.count = 0;
	bytes_append(&encoder->group_labels, encoder->given_labels.at, encoder->given_labels.count);
	add_name_label(encoder, "scope", scope);
	if (labels->account) {
		protobuf_varint(locations, location_of_name(encoder, table_comm(table, row)));
		add_name_label(encoder, "comm", table_comm(table, row));
	}
	if (selection->scopes.count > 1)
		protobuf_varint(locations, location_of_name(encoder, scope));
	/* pprof drops a label of 0 unless it has a unit. */
	protobuf_number(&encoder->message, LABEL_KEY, string_for(encoder, "parallelism"));
	protobuf_number(&encoder->message, LABEL_NUM, labels->parallelism);
	protobuf_number(&encoder->message, LABEL_NUM_UNIT, string_for(encoder, "count"));
	protobuf_move(&encoder->group_labels, SAMPLE_LABEL, &encoder->message);
}

static void put_sample(struct encoder *encoder, const struct table *table, u32 row)
{
	byte_vec *sample = &encoder->sample, *list = &encoder->list;
	struct costs costs = table_costs(table, row);

	if (!table_stack(table, row))
		protobuf_varint(list, location_of_name(encoder, table_stand_in(table, row)));
	for (u32 stack = table_stack(table, row); stack;)
		protobuf_varint(list, location_of_frames(encoder, &stack));
	bytes_append(list, encoder->group_locations.at, encoder->group_locations.count);
	protobuf_move(sample, SAMPLE_LOCATION_ID, list);
	for (size_t i = 0; i < encoder->nr_columns; i++)
		protobuf_varint(list, costs.of[encoder->columns[i]]);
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
	vec_deinit(&encoder->lines);
	vec_deinit(&encoder->chain_locations);
	vec_deinit(&encoder->frame_ids);
	interner_deinit(&encoder->chains);
	vec_deinit(&encoder->sample);
	vec_deinit(&encoder->list);
	vec_deinit(&encoder->group_locations);
	vec_deinit(&encoder->group_labels);
	vec_deinit(&encoder->given_labels);
	interner_deinit(&encoder->strings);
	map_deinit(&encoder->functions);
	map_deinit(&encoder->name_locations);
	free(encoder->frame_locations);
}

/* With a group's rows together, and like stacks near each other, the file compresses best. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct table_row *rows = context;
	const struct table_row *a = &rows[*(const u32 *)left], *b = &rows[*(const u32 *)right];

	return COMPARE(a->group, b->group) ?: COMPARE(a->code, b->code);
}

void pprof_write(FILE *out, struct selection *selection, enum metric metric)
{
	pprof_write_labelled(out, selection, metric, &(export_label_vec){});
}

void pprof_write_labelled(FILE *out, struct selection *selection, enum metric metric,
			  const export_label_vec *labels)
{
	u64 date = strtoull(recording_info(selection->rec, "date"), NULL, 10);
	auto_free u32 *order = NULL;
	struct encoder encoder;
	struct table table;
	u64 elapsed_ns = 0;

	encoder_init(&encoder, out, selection);
	flame_table_init(&table, selection, metric_sources(metric), put_types(&encoder, metric),
			 true);
	put_mappings(&encoder);
	encode_given_labels(&encoder, labels);
	for (u32 place = 0; place < selection->scopes.count; place++)
		elapsed_ns = MAX(elapsed_ns, selection->stretches[place].elapsed_ns);
	protobuf_number(&encoder.profile, PROFILE_TIME_NANOS, date * NS_PER_S);
	protobuf_number(&encoder.profile, PROFILE_DURATION_NANOS, elapsed_ns);
	order = xcalloc_array(table.rows.count, sizeof(u32));
	for (u32 row = 0; row < table.rows.count; row++)
		order[row] = row;
	qsort_r(order, table.rows.count, sizeof(u32), compare_rows, table.rows.at);
	for (u32 i = 0; i < table.rows.count; i++) {
		if (!i || table.rows.at[order[i]].group != table.rows.at[order[i - 1]].group)
			begin_group(&encoder, selection, &table, order[i]);
		put_sample(&encoder, &table, order[i]);
	}
	encoder_deinit(&encoder);
	table_deinit(&table);
}
