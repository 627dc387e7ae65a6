// SPDX-License-Identifier: GPL-2.0-only
#include "store/comms.h"
#include "store/event_samples.h"
#include "store/event_table.h"
#include "store/file_uses.h"
#include "store/hardware.h"
#include "store/interpreter_frames.h"
#include "store/records.h"
#include "store/unpacker.h"
#include "store/wait_sieve.h"
#include "util/arena.h"

#define PREFETCH_DISTANCE 8L /* samples */
#define REMEDY "copy it again, or make a new recording"

struct loading {
	struct recording *rec;
	struct wait_sieve *sieve;
};

/* The record in hand has just added the last of one of the two lists. */
static void sift(struct recording *rec, struct wait_sieve *sieve, u64 tag)
{
	if (tag == TAG_WAIT)
		rec->waits.count -= !sieve->keeps_wait(sieve, &rec->waits.at[rec->waits.count - 1]);
	if (tag == TAG_DELAY_SHARE)
		rec->delay_shares.count -= !sieve->keeps_share(
			sieve, &rec->delay_shares.at[rec->delay_shares.count - 1]);
}

static bool load_chunk(const struct chunk *chunk, void *context)
{
	const struct loading *loading = context;
	struct cursor records = chunk->records, body;
	struct recording *rec = loading->rec;
	bool has_samples = false, has_spans = false;
	u64 tag;

	while (chunk_next_record(&records, &tag, &body)) {
		has_samples |= tag == TAG_SAMPLES || tag == TAG_EVENT_SAMPLES;
		has_spans |= tag == TAG_SPANS || tag == TAG_SPAN_COUNTS;
		if (!record_load(rec, tag, &body))
			return false;
		if (loading->sieve && recording_has_details(rec))
			sift(rec, loading->sieve, tag);
	}
	/* Samples and spans are read again later, without the chunks between them. */
	if (records.failed || ((has_samples || has_spans) && chunk->chained))
		return false;
	if (has_spans)
		span_store_add_chunk(rec->spans, chunk->stored);
	if (has_samples)
		*vec_push(&rec->chunks_with_samples) = chunk->stored;
	return true;
}

static bool depths_are_allowed(const struct recording *rec)
{
	auto_free u16 *depths = xcalloc_array(rec->stacks.count, sizeof(*depths));

	for (size_t id = 1; id < rec->stacks.count; id++) {
		depths[id] = depths[rec->stacks.at[id].caller] + 1;
		if (depths[id] > FORMAT_MAX_DEPTH)
			return false;
	}
	return true;
}

static bool load(struct recording *rec, struct wait_sieve *sieve)
{
	return unpacker_for_each_chunk(rec, load_chunk, &(struct loading){ rec, sieve }) &&
	       depths_are_allowed(rec) && file_uses_finish(rec) && event_table_finish(rec);
}

static struct error *check_header(struct cursor *file, const char *name)
{
	struct file_header header;
	size_t known = MIN(file->left, sizeof(header.magic));

	if (!known)
		return error_remedy(error_create("%s is empty", name),
				    "make a recording with: wplat record -- COMMAND");
	if (memcmp(file->at, FORMAT_MAGIC, known) != 0)
		return error_remedy(error_create("%s is not a recording", name),
				    "give -i a file that wplat record wrote");
	cursor_copy(file, &header, sizeof(header));
	if (!file->failed && header.version != FORMAT_VERSION)
		return error_remedy(
			error_create("%s has format version %u, and this wplat reads %d", name,
				     header.version, FORMAT_VERSION),
			"open it with a newer wplat");
	return NULL;
}

static struct error *senseless(const char *name)
{
	return error_create("%s holds a record that makes no sense", name);
}

static void add_blank_entries(struct recording *rec)
{
	*vec_push(&rec->text) = 0;
	*vec_push(&rec->strings) = 0;
	*vec_push(&rec->dsos) = (struct dso){};
	*vec_push(&rec->symbols) = (struct symbol){};
	*vec_push(&rec->frames) = (struct frame){};
	*vec_push(&rec->stacks) = (struct stack){};
	*vec_push(&rec->wait_objects) = (struct wait_object){};
}

struct error *recording_init(struct recording *rec, const void *bytes, size_t size,
			     const char *name, u32 how)
{
	return recording_init_sieved(rec, bytes, size, name, how, NULL);
}

struct error *recording_init_sieved(struct recording *rec, const void *bytes, size_t size,
				    const char *name, u32 how, struct wait_sieve *sieve)
{
	struct cursor file = cursor_over(bytes, size);
	struct error *error = check_header(&file, name);

	*rec = (struct recording){ .how = how, .cut_to = ~0ULL };
	if (error)
		return error;
	add_blank_entries(rec);
	unpacker_find_sound_part(rec, file);
	rec->good_bytes = sizeof(struct file_header) + rec->file.left;
	if (!load(rec, sieve))
		error = senseless(name);
	else if (!rec->scopes.count && !(how & READ_NO_TIME))
		error = error_create("%s is %s before any time was recorded", name,
				     rec->end == RECORDING_DAMAGED ? "damaged" : "cut short");
	rec->began = ~0ULL;
	vec_for_each(scope, &rec->scopes) {
		rec->began = MIN(rec->began, scope->began);
		rec->ended = MAX(rec->ended, scope_end(scope));
	}
	if (rec->breaks.count) {
		rec->began = MIN(rec->began, rec->breaks.at[0].time);
		rec->ended = MAX(rec->ended, rec->breaks.at[rec->breaks.count - 1].time);
	}
	if (*recording_info(rec, "weights"))
		rec->weights = recording_says(rec, "weights", "cpu") ? WEIGHTS_CPU : WEIGHTS_PERF;
	if (!error && !comms_drop_cut_characters(rec))
		error = senseless(name);
	if (!error && !(how & READ_NATIVE))
		interpreter_frames_fold(rec);
	if (!error)
		return NULL;
	recording_deinit(rec);
	return error_remedy(error, REMEDY);
}

struct error *recording_load_waits(struct recording *rec, const char *name)
{
	return records_load_waits(rec) ? NULL : error_remedy(senseless(name), REMEDY);
}

void recording_deinit(struct recording *rec)
{
	vec_for_each(scope, &rec->scopes)
		vec_deinit(&scope->levels);
	arena_destroy(rec->arena);
	rec->arena = NULL;
	vec_deinit(&rec->encoded_waits);
	vec_deinit(&rec->waits);
	vec_deinit(&rec->open_waits);
	vec_deinit(&rec->wait_objects);
	vec_deinit(&rec->delay_shares);
	vec_deinit(&rec->file_uses);
	vec_deinit(&rec->breaks);
	vec_deinit(&rec->gap_times);
	vec_deinit(&rec->idle_periods);
	vec_deinit(&rec->encoded_reads);
	vec_deinit(&rec->infos);
	vec_deinit(&rec->text);
	vec_deinit(&rec->strings);
	vec_deinit(&rec->dsos);
	vec_deinit(&rec->symbols);
	vec_deinit(&rec->frames);
	vec_deinit(&rec->stacks);
	vec_deinit(&rec->scopes);
	vec_deinit(&rec->accounts);
	vec_deinit(&rec->task_events);
	vec_deinit(&rec->chunks_with_samples);
	span_store_destroy(rec->spans);
	if (rec->hardware)
		vec_deinit(&rec->hardware->entries);
	free(rec->hardware);
	event_table_destroy(rec->events);
	map_deinit(&rec->scope_index);
	map_deinit(&rec->account_index);
}

struct sample_walk {
	const struct recording *rec;
	sample_visitor *visit;
	void *context;
	u64 id; /* of the latest account, whose index + 1 is ->number */
	u64 number;
};

static void visit_samples(struct sample *samples, size_t count, void *context)
{
	struct sample_walk *walk = context;
	const struct recording *rec = walk->rec;

	for (size_t i = 0; rec->how & READ_NO_CODE && i < count; i++)
		samples[i].stack = 0;
	for (struct sample *sample = samples; sample < samples + count; sample++) {
		/* Visitors look up each sample's frame, which is seldom in the cache. */
		if (samples + count - sample > 2 * PREFETCH_DISTANCE) {
			__builtin_prefetch(&rec->stacks.at[sample[2 * PREFETCH_DISTANCE].stack]);
			__builtin_prefetch(
				&rec->frames
					 .at[rec->stacks.at[sample[PREFETCH_DISTANCE].stack].frame]
					 .flags);
		}
		if (!walk->number || walk->id != sample->account) {
			walk->id = sample->account;
			walk->number = map_get(&rec->account_index, sample->account);
		}
		sample->account = walk->number - 1;
		if (rec->accounts.at[sample->account].labelled)
			walk->visit(sample, walk->context);
	}
}

struct record_walk {
	record_visitor *visit;
	void *context;
};

static bool visit_records(const struct chunk *chunk, void *context)
{
	const struct record_walk *walk = context;
	struct cursor records = chunk->records, body;
	u64 tag;

	while (chunk_next_record(&records, &tag, &body) && walk->visit(walk->context, tag, &body))
		;
	return true;
}

void recording_read_again(const struct recording *rec, const u8 *const *chunks, size_t count,
			  record_visitor *visit, void *context)
{
	unpacker_for_each_of(rec, chunks, count, visit_records,
			     &(struct record_walk){ visit, context });
}

struct event_walk {
	struct sample_walk samples;
	event_sample_visitor *visit;
	void *context;
	u32 event;
	u32 width;
	const struct sample *first; /* of those in hand */
	const u64 *counts;
};

static void visit_with_counts(const struct sample *sample, void *context)
{
	const struct event_walk *walk = context;

	walk->visit(sample, walk->event, walk->counts + (sample - walk->first) * walk->width,
		    walk->width, walk->context);
}

static void visit_event_samples(struct sample *samples, const u64 *counts, size_t count,
				void *context)
{
	struct event_walk *walk = context;

	walk->first = samples;
	walk->counts = counts;
	visit_samples(samples, count, &walk->samples);
}

static bool visit_event_record(void *context, u64 tag, struct cursor *in)
{
	struct event_walk *walk = context;

	if (tag != TAG_EVENT_SAMPLES)
		return true;
	walk->event = cursor_varint(in);
	walk->width = 1 + recording_event(walk->samples.rec, walk->event)->nr_members;
	return event_samples_decode(in, walk->width, visit_event_samples, walk);
}

void recording_for_each_event_sample(const struct recording *rec, event_sample_visitor *visit,
				     void *context)
{
	struct event_walk walk = { { rec, visit_with_counts, .context = &walk },
				   visit,
				   .context = context };

	recording_read_again(rec, rec->chunks_with_samples.at, rec->chunks_with_samples.count,
			     visit_event_record, &walk);
}

void recording_for_each_sample(const struct recording *rec, sample_visitor *visit, void *context)
{
	if (recording_declares_events(rec)) {
		event_view_for_each_sample(rec, visit, context);
		return;
	}
	unpacker_for_each_sample(rec, visit_samples,
				 &(struct sample_walk){ rec, visit, context, 0, 0 });
}

const char *recording_info(const struct recording *rec, const char *key)
{
	const struct event_view *view = rec->events ? rec->events->view : NULL;
	const char *value = view ? event_view_info(view, key) : NULL;

	if (value)
		return value;
	value = "";
	vec_for_each(info, &rec->infos)
		if (!strcmp(recording_string(rec, info->key), key))
			value = recording_string(rec, info->value);
	return value;
}

u64 recording_lost_records(const struct recording *rec)
{
	u64 count = 0;

	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		count += loss_infos[cause].of_records ? rec->losses[cause] : 0;
	return count;
}
