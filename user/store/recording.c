// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "store/records.h"

/* Finds how much of the file is sound: up to the last balanced chunk before any trouble. */
static void survey(struct recording *rec, struct cursor file)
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
		if (header.flags & CHUNK_BALANCED)
			rec->file.left = file.left - rest.left;
		if (header.flags & CHUNK_LAST)
			rec->end = RECORDING_WHOLE;
	}
}

typedef bool record_visitor(void *context, u64 tag, struct cursor *in);

static bool for_each_record(struct cursor file, record_visitor *visit, void *context)
{
	ZSTD_DCtx *zstd = ZSTD_createDCtx();
	byte_vec bytes = {};
	bool valid = zstd;

	while (valid && file.left) {
		struct chunk_header header;
		struct cursor stored, chunk;

		cursor_copy(&file, &header, sizeof(header));
		stored = cursor_take(&file, header.stored_size);
		vec_reserve(&bytes, header.size);
		valid = ZSTD_decompressDCtx(zstd, bytes.at, header.size, stored.at, stored.left) ==
			header.size;
		for (chunk = cursor_over(bytes.at, header.size); valid && chunk.left;) {
			u64 tag = cursor_varint(&chunk);
			struct cursor in = cursor_take(&chunk, cursor_varint(&chunk));

			valid = !chunk.failed && visit(context, tag, &in);
		}
	}
	vec_deinit(&bytes);
	ZSTD_freeDCtx(zstd);
	return valid;
}

static bool load(void *context, u64 tag, struct cursor *in)
{
	return record_load(context, tag, in);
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

static void add_blank_entries(struct recording *rec)
{
	*vec_push(&rec->text) = 0;
	*vec_push(&rec->strings) = 0;
	*vec_push(&rec->dsos) = (struct dso){};
	*vec_push(&rec->symbols) = (struct symbol){};
	*vec_push(&rec->frames) = (struct frame){};
	*vec_push(&rec->stacks) = (struct stack){};
	*vec_push(&rec->depths) = 0;
}

struct error *recording_init(struct recording *rec, const void *bytes, size_t size,
			     const char *name, bool details)
{
	struct cursor file = cursor_over(bytes, size);
	struct error *error = check_header(&file, name);

	*rec = (struct recording){ .details = details };
	if (error)
		return error;
	add_blank_entries(rec);
	survey(rec, file);
	rec->good_bytes = sizeof(struct file_header) + rec->file.left;
	if (!for_each_record(rec->file, load, rec))
		error = error_create("%s holds a record that makes no sense", name);
	else if (!rec->scopes.count)
		error = error_create("%s is %s before any time was recorded", name,
				     rec->end == RECORDING_DAMAGED ? "damaged" : "cut short");
	vec_deinit(&rec->depths);
	rec->began = ~0ULL;
	vec_for_each(scope, &rec->scopes) {
		rec->began = MIN(rec->began, scope->began);
		rec->ended = MAX(rec->ended, scope_end(scope));
	}
	if (*recording_info(rec, "weights"))
		rec->weights = recording_says(rec, "weights", "cpu") ? WEIGHTS_CPU : WEIGHTS_PERF;
	if (!error)
		return NULL;
	recording_deinit(rec);
	return error_remedy(error, "copy it again, or make a new recording");
}

void recording_deinit(struct recording *rec)
{
	vec_for_each(scope, &rec->scopes)
		vec_deinit(&scope->levels);
	vec_for_each(event, &rec->task_events)
		free((char *)event->args);
	vec_for_each(account, &rec->accounts)
		free(account->waits);
	vec_deinit(&rec->waits);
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
	map_deinit(&rec->scope_index);
	map_deinit(&rec->account_index);
}

struct replay {
	const struct recording *rec;
	sample_visitor *visit;
	void *context;
	u64 id; /* of the latest account, whose index + 1 is ->number */
	u64 number;
};

static void replay_sample(const struct sample *stored, void *context)
{
	struct replay *replay = context;
	struct sample sample = *stored;

	if (!replay->number || replay->id != sample.account) {
		replay->id = sample.account;
		replay->number = map_get(&replay->rec->account_index, sample.account);
	}
	sample.account = replay->number - 1;
	if (replay->rec->accounts.at[sample.account].labelled)
		replay->visit(&sample, replay->context);
}

static bool replay_record(void *context, u64 tag, struct cursor *in)
{
	return tag != TAG_SAMPLES || record_decode_samples(in, replay_sample, context);
}

void recording_for_each_sample(const struct recording *rec, sample_visitor *visit, void *context)
{
	for_each_record(rec->file, replay_record, &(struct replay){ rec, visit, context, 0, 0 });
}

const char *recording_info(const struct recording *rec, const char *key)
{
	const char *value = "";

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
