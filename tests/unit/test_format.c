// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <zstd.h>

#include "fixtures.h"

#define NR_ITEMS 40 /* of each kind, in a random recording */
#define NR_SCOPES 3
#define NR_LEVELS 6
#define MAX_DEPTH 7

typedef VEC(struct sample) sample_vec;

/* All that was given to the writer, to be compared with what is read. */
struct model {
	u64 seed;
	struct writer *writer;
	char texts[NR_ITEMS][200];
	u32 strings[NR_ITEMS];
	struct dso dsos[NR_ITEMS];
	struct symbol symbols[NR_ITEMS];
	struct frame frames[NR_ITEMS];
	struct {
		u32 id;
		u32 depth;
		u32 frames[MAX_DEPTH];
	} stacks[NR_ITEMS];
	struct {
		u32 id;
		u64 began;
		u64 elapsed_ns;
		u64 cpu_ns;
		u64 levels[NR_LEVELS];
	} scopes[NR_SCOPES];
	struct account accounts[NR_ITEMS];
	struct task_event events[NR_ITEMS];
	u64 losses[NR_LOSS_CAUSES];
	sample_vec samples;
	u64 now;
};

static u32 any_u32(struct model *model)
{
	return random_bits(&model->seed, 32);
}

static u64 any_u64(struct model *model)
{
	return random_bits(&model->seed, 64);
}

static u32 any_string(struct model *model)
{
	return model->strings[random_below(&model->seed, NR_ITEMS)];
}

static struct weight any_weight(struct model *model)
{
	u64 wall_ns = random_bits(&model->seed, 40);

	return (struct weight){ wall_ns, wall_ns + 1 + random_bits(&model->seed, 40) };
}

static void write_strings(struct model *model)
{
	for (int i = 0; i < NR_ITEMS; i++) {
		for (size_t left = random_below(&model->seed, sizeof(model->texts[i])); left--;)
			model->texts[i][left] = (char)(1 + random_below(&model->seed, 255));
		model->strings[i] = writer_string(model->writer, model->texts[i]);
	}
	writer_info(model->writer, "a key", "replaced");
	writer_info(model->writer, "a key", model->texts[0]);
}

/* The tables grow together, as they do while recording, and stacks share their outer frames. */
static void write_code(struct model *model, u32 i)
{
	struct frame *frame = &model->frames[i];
	u32 depth = random_below(&model->seed, MAX_DEPTH + 1);

	model->dsos[i] = (struct dso){ any_string(model), any_string(model), any_u32(model) };
	assert_int_equal(writer_dso(model->writer, &model->dsos[i]), i + 1);
	model->symbols[i] = (struct symbol){ random_below(&model->seed, i + 2), any_string(model),
					     any_u64(model) };
	assert_int_equal(writer_symbol(model->writer, &model->symbols[i]), i + 1);
	frame->symbol = random_below(&model->seed, i + 2);
	frame->offset = any_u32(model);
	frame->file = i % 2 ? any_string(model) : 0;
	frame->line = frame->file ? any_u32(model) : 0;
	frame->flags = random_below(&model->seed, 2);
	assert_int_equal(writer_frame(model->writer, frame), i + 1);

	for (u32 k = 0; k < depth; k++)
		model->stacks[i].frames[k] = 1 + random_below(&model->seed, MIN(i + 1, 2U << k));
	model->stacks[i].depth = depth;
	model->stacks[i].id = writer_stack(model->writer, model->stacks[i].frames, depth);
}

static void write_event(struct model *model, int i)
{
	struct task_event *event = &model->events[i];

	*event = (struct task_event){
		.time = any_u64(model),
		.kind = TASK_FORK + i % TASK_FOUND,
		.flags = any_u32(model),
		.pid = any_u32(model),
		.tid = any_u32(model),
		.parent_pid = any_u32(model),
		.parent_tid = any_u32(model),
		.status = any_u32(model),
		.name = any_string(model),
		.cwd = any_string(model),
		.args = model->texts[i],
		.args_size = random_below(&model->seed, sizeof(model->texts[i])),
	};
	writer_task_event(model->writer, event);
}

static void write_account(struct model *model, int i)
{
	struct account_label *label = &model->accounts[i].label;
	struct account_label written;

	*label = (struct account_label){
		.id = any_u64(model) << 8 | i,
		.opened = any_u64(model),
		.scope = random_below(&model->seed, NR_SCOPES),
		.pid = any_u32(model),
		.tid = any_u32(model),
		.cpu = any_u32(model),
		.comm = any_string(model),
		.cgroup = any_string(model),
	};
	written = *label;
	written.scope = model->scopes[label->scope].id;
	writer_account(model->writer, &written);
}

/* Times and weights are ones that the format keeps exactly. */
static void write_sample(struct model *model)
{
	u32 index = random_below(&model->seed, NR_ITEMS);
	struct account *account = &model->accounts[index];
	struct sample sample = {
		.account = account->label.id,
		.time = model->now += 1000 * (1 + random_bits(&model->seed, 20)),
		.stack = model->stacks[random_below(&model->seed, NR_ITEMS)].id,
		.parallelism = any_u32(model),
		.cpu = any_u32(model),
	};

	sample.weight.wall_ns = random_below(&model->seed, 1024) << random_below(&model->seed, 30);
	sample.weight.cpu_ns = random_below(&model->seed, 1024) << random_below(&model->seed, 30);
	writer_sample(model->writer, &sample);
	weight_add(&account->sampled, sample.weight);
	account->nr_samples++;
	sample.account = index;
	*vec_push(&model->samples) = sample;
}

static void write_checkpoint(struct model *model)
{
	enum loss_cause cause = random_below(&model->seed, NR_LOSS_CAUSES);

	for (int i = 0; i < NR_SCOPES; i++) {
		u64 levels[NR_LEVELS], count = random_below(&model->seed, NR_LEVELS + 1);

		for (u64 k = 0; k < count; k++)
			model->scopes[i].levels[k] += levels[k] = random_bits(&model->seed, 50);
		model->scopes[i].elapsed_ns += random_bits(&model->seed, 50);
		writer_scope_time(model->writer, model->scopes[i].id, model->scopes[i].began,
				  model->scopes[i].began + model->scopes[i].elapsed_ns, levels,
				  count);
	}
	for (struct account *account = model->accounts; account < model->accounts + NR_ITEMS;
	     account++) {
		struct weight gathered = any_weight(model);

		if (!random_below(&model->seed, 4))
			weight_add(&account->lost, any_weight(model));
		weight_add(&account->total, gathered);
		model->scopes[account->label.scope].cpu_ns += gathered.cpu_ns;
		writer_account_time(model->writer, account->label.id, gathered, account->lost);
	}
	model->losses[cause] += any_u32(model);
	writer_loss(model->writer, cause, model->losses[cause]);
	assert_no_error(writer_commit(model->writer, false));
}

static void write_model(struct model *model, size_t samples_per_checkpoint)
{
	write_strings(model);
	for (int i = 0; i < NR_SCOPES; i++) {
		model->scopes[i].id = any_u32(model) << 2 | i;
		model->scopes[i].began = random_bits(&model->seed, 60);
		writer_scope(model->writer, model->scopes[i].id, "renamed");
		writer_scope(model->writer, model->scopes[i].id, model->texts[i]);
	}
	for (int i = 0; i < NR_ITEMS; i++) {
		write_code(model, i);
		write_event(model, i);
		write_account(model, i);
	}
	for (int checkpoint = 0; checkpoint < 3; checkpoint++) {
		for (size_t i = 0; i < samples_per_checkpoint; i++)
			write_sample(model);
		write_checkpoint(model);
	}
}

#define assert_same(a, b, field) assert_int_equal((a)->field, (b)->field)
#define assert_same_weight(a, b, field) \
	assert_memory_equal(&(a)->field, &(b)->field, sizeof(struct weight))

static void check_code(const struct model *model, const struct recording *rec, int i)
{
	u32 stack = model->stacks[i].id;

	assert_memory_equal(&rec->dsos.at[i + 1], &model->dsos[i], sizeof(struct dso));
	assert_memory_equal(&rec->symbols.at[i + 1], &model->symbols[i], sizeof(struct symbol));
	assert_memory_equal(&rec->frames.at[i + 1], &model->frames[i], sizeof(struct frame));
	for (u32 k = model->stacks[i].depth; k--; stack = rec->stacks.at[stack].caller)
		assert_int_equal(rec->stacks.at[stack].frame, model->stacks[i].frames[k]);
	assert_int_equal(stack, 0);
}

static void check_event(const struct task_event *read, const struct task_event *written)
{
	assert_same(read, written, time);
	assert_same(read, written, kind);
	assert_same(read, written, flags);
	assert_same(read, written, pid);
	assert_same(read, written, tid);
	assert_same(read, written, parent_pid);
	assert_same(read, written, parent_tid);
	assert_same(read, written, status);
	assert_same(read, written, name);
	assert_same(read, written, cwd);
	assert_same(read, written, args_size);
	assert_memory_equal(read->args, written->args, written->args_size);
}

static void check_account(const struct account *read, const struct account *written)
{
	assert_true(read->labelled);
	assert_memory_equal(&read->label, &written->label, sizeof(read->label));
	assert_same_weight(read, written, total);
	assert_same_weight(read, written, sampled);
	assert_same_weight(read, written, lost);
	assert_same(read, written, nr_samples);
}

static void check_scope(const struct model *model, const struct recording *rec, int i)
{
	const struct scope *scope = &rec->scopes.at[i];

	assert_string_equal(recording_string(rec, scope->name), model->texts[i]);
	assert_same(scope, &model->scopes[i], began);
	assert_same(scope, &model->scopes[i], elapsed_ns);
	assert_same(scope, &model->scopes[i], cpu_ns);
	assert_in_range(scope->levels.count, 1, NR_LEVELS);
	for (size_t k = 0; k < NR_LEVELS; k++)
		assert_int_equal(k < scope->levels.count ? scope->levels.at[k] : 0,
				 model->scopes[i].levels[k]);
}

static void collect_sample(const struct sample *sample, void *samples)
{
	*vec_push((sample_vec *)samples) = *sample;
}

static int earliest_first(const void *a, const void *b)
{
	return COMPARE(((const struct sample *)a)->time, ((const struct sample *)b)->time);
}

static void check_samples(const struct model *model, const struct recording *rec)
{
	u64 latest[NR_ITEMS] = {};
	sample_vec read = {};

	recording_for_each_sample(rec, collect_sample, &read);
	assert_int_equal(read.count, model->samples.count);
	for (size_t i = 0; i < read.count; i++) {
		assert_true(read.at[i].time > latest[read.at[i].account]);
		latest[read.at[i].account] = read.at[i].time;
	}
	vec_sort(&read, earliest_first);
	for (size_t i = 0; i < MIN(read.count, model->samples.count); i++) {
		const struct sample *written = &model->samples.at[i];

		assert_same(&read.at[i], written, account);
		assert_same(&read.at[i], written, time);
		assert_same_weight(&read.at[i], written, weight);
		assert_same(&read.at[i], written, stack);
		assert_same(&read.at[i], written, parallelism);
		assert_same(&read.at[i], written, cpu);
	}
	vec_deinit(&read);
}

static void round_trip(u64 seed, size_t samples_per_checkpoint)
{
	struct tape tape;
	struct model model = { .seed = seed, .writer = tape_init(&tape) };
	const struct recording *rec;

	write_model(&model, samples_per_checkpoint);
	rec = tape_finish(&tape);
	assert_int_equal(rec->end, RECORDING_WHOLE);
	assert_int_equal(rec->good_bytes, tape.size);
	assert_string_equal(recording_info(rec, "a key"), model.texts[0]);
	assert_string_equal(recording_info(rec, "no such key"), "");
	assert_memory_equal(rec->losses, model.losses, sizeof(model.losses));
	assert_int_equal(rec->scopes.count, NR_SCOPES);
	assert_int_equal(rec->accounts.count, NR_ITEMS);
	assert_int_equal(rec->task_events.count, NR_ITEMS);
	for (int i = 0; i < NR_SCOPES; i++)
		check_scope(&model, rec, i);
	for (int i = 0; i < NR_ITEMS; i++) {
		assert_string_equal(recording_string(rec, model.strings[i]), model.texts[i]);
		check_code(&model, rec, i);
		check_event(&rec->task_events.at[i], &model.events[i]);
		check_account(&rec->accounts.at[i], &model.accounts[i]);
	}
	check_samples(&model, rec);
	vec_deinit(&model.samples);
	tape_deinit(&tape);
}

static void every_record_comes_back_as_written(void **state)
{
	for (u64 seed = 1; seed <= 50; seed++)
		round_trip(seed, (seed - 1) * 3);
}

static void samples_may_fill_several_records_between_checkpoints(void **state)
{
	round_trip(1000, 70000);
}

static void equal_strings_and_stacks_are_written_once(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_scope(writer, 0, "name");
	assert_int_equal(writer_string(writer, ""), 0);
	assert_int_equal(writer_string(writer, "name"), 1);
	for (int i = 0; i < 3; i++)
		writer_frame(writer, &(struct frame){ .offset = i });
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2, 3 }, 3), 3);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2 }, 2), 2);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 3 }, 2), 4);
	assert_int_equal(writer_stack(writer, (u32[]){ 1, 2, 3 }, 3), 3);
	assert_int_equal(tape_finish(&tape)->stacks.count, 1 + 4);
	assert_int_equal(tape.rec.strings.count, 1 + 1);
	tape_deinit(&tape);
}

/* Enough strings to fill several chunks, and to make the writer forget the early ones. */
static u32 write_megabytes(struct writer *writer, int count)
{
	auto_free char *text = memset(xcalloc_array(1000001, 1), 'x', 1000000);
	u32 id = 0;

	for (int i = 0; i < count; i++) {
		text[0] = (char)('A' + i);
		id = writer_string(writer, text);
	}
	return id;
}

static void ids_stay_right_when_the_writer_forgets_old_strings(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u32 early = writer_string(writer, "early"), big = write_megabytes(writer, 40);
	u32 again = writer_string(writer, "early");

	writer_scope(writer, 0, "scope");
	assert_string_equal(recording_string(tape_finish(&tape), early), "early");
	assert_int_not_equal(again, early);
	assert_string_equal(recording_string(&tape.rec, again), "early");
	assert_int_equal(recording_string(&tape.rec, big)[0], 'A' + 39);
	tape_deinit(&tape);
}

static void chunks_after_the_last_balanced_one_are_not_read(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	u64 balanced;

	writer_scope(writer, 0, "scope");
	writer_scope_time(writer, 0, 0, 10, (u64[]){ 10 }, 1);
	assert_no_error(writer_commit(writer, false));
	balanced = writer_size(writer);
	writer_scope_time(writer, 0, 0, 30, (u64[]){ 0, 20 }, 2);
	write_megabytes(writer, 5);
	assert_int_equal(tape_open(&tape)->end, RECORDING_CUT_SHORT);
	assert_true(tape.size > balanced);
	assert_int_equal(tape.rec.good_bytes, balanced);
	assert_int_equal(tape.rec.scopes.at[0].elapsed_ns, 10);
	tape_deinit(&tape);
}

static void text_that_an_earlier_chunk_had_takes_little_room(void **state)
{
	struct task_event event = { .kind = TASK_EXEC, .args_size = 2000 };
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	char args[2000];
	u64 seed = 1;

	for (size_t i = 0; i < sizeof(args); i++)
		args[i] = (char)random_next(&seed);
	event.args = args;
	writer_scope(writer, 0, "scope");
	for (int i = 0; i < 40; i++) {
		writer_task_event(writer, &event);
		writer_sample(writer, &(struct sample){});
		assert_no_error(writer_commit(writer, false));
	}
	assert_int_equal(tape_finish(&tape)->task_events.count, 40);
	assert_memory_equal(tape.rec.task_events.at[39].args, args, sizeof(args));
	assert_in_range(tape.size, sizeof(args), 4 * sizeof(args));
	tape_deinit(&tape);
}

static void a_full_disk_fails_every_commit(void **state)
{
	auto_close int fd = open("/dev/full", O_WRONLY | O_CLOEXEC);
	struct writer *writer = writer_create(fd);

	for (int last = 0; last < 2; last++) {
		struct error *error = writer_commit(writer, last);

		assert_contains(error ? error->message : NULL, "No space left");
		error_destroy(error);
	}
	writer_destroy(writer);
}

/* Files put together from docs/format.md, without the writer. Small numbers are one byte each. */

#define BYTES(...) (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ })
#define RECORD(tag, ...) tag, sizeof((const u8[]){ __VA_ARGS__ }), __VA_ARGS__
#define NAMED_SCOPE RECORD(2, 's'), RECORD(7, 0, 1)

static struct error *open_chunk(struct recording *rec, byte_vec *file, u32 flags, const u8 *records,
				size_t size)
{
	struct chunk_header header = { .size = size, .flags = flags };
	u8 stored[1024];

	header.stored_size = ZSTD_compress(stored, sizeof(stored), records, size, 1);
	header.checksum = chunk_checksum(&header, stored);
	bytes_append(file, "WPLATREC\1\0\0\0\0\0\0\0", 16);
	bytes_append(file, &header, sizeof(header));
	bytes_append(file, stored, header.stored_size);
	return recording_init(rec, file->at, file->count, "file", READ_DETAILS);
}

#define open_records(rec, file, ...) open_chunk(rec, file, 3, __VA_ARGS__)

static void samples_in_a_chained_chunk_are_refused(void **state)
{
	static const u8 records[] = { NAMED_SCOPE, RECORD(11, 0, 0, 0, 0, 0, 0, 0, 0) };
	byte_vec plain = {}, chained = {};
	struct recording rec;

	assert_no_error(open_records(&rec, &plain, records, sizeof(records)));
	recording_deinit(&rec);
	assert_refused(open_chunk(&rec, &chained, 7, records, sizeof(records)), "makes no sense",
		       "new recording");
	vec_deinit(&plain);
	vec_deinit(&chained);
}

static void unknown_records_and_loss_causes_are_skipped(void **state)
{
	static const u8 records[] = {
		RECORD(0, 1, 2), RECORD(2, 'a'),    RECORD(120, 0xff, 0xff, 2), 0x80,
		RECORD(0x40, 7), RECORD(2, 'b'),    RECORD(13, 120, 9),		RECORD(13, 0, 4),
		RECORD(7, 0, 2), RECORD(127, 0x80),
	};
	struct recording rec;
	byte_vec file = {};

	assert_no_error(open_records(&rec, &file, records, sizeof(records)));
	assert_int_equal(rec.end, RECORDING_WHOLE);
	assert_string_equal(recording_string(&rec, rec.scopes.at[0].name), "b");
	assert_int_equal(recording_lost_records(&rec), 4);
	recording_deinit(&rec);
	vec_deinit(&file);
}

/* Not even a whole number, so a reader that looked at it would fail. */
#define EXTRA 0x55, 0xff

static void fields_after_the_known_ones_are_skipped(void **state)
{
	static const u8 records[] = {
		RECORD(2, 's'),
		RECORD(1, 1, 1, EXTRA),
		RECORD(3, 1, 0, 2, EXTRA),
		RECORD(4, 1, 1, 64, EXTRA),
		RECORD(5, 0, 8, 1, 33, 1, EXTRA),
		RECORD(6, 0, 0),
		RECORD(7, 5, 1, EXTRA),
		RECORD(8, 5, 100, 30, 2, 10, 20, EXTRA),
		RECORD(9, 76, 5, 100, 82, 2, 3, 1, 1, EXTRA),
		RECORD(10, 0, 20, 21, 4, 5, EXTRA),
		RECORD(11, 1, 1, 76, 1, 6, 1, 6, 1, 4, 2, 0xd0, 0x0f, 1, 16, 1, 2, EXTRA),
		RECORD(12, 3, 0, 3, 2, 0, 0, 0, 0, 1, 1, 2, 'x', 0, EXTRA),
		RECORD(13, 1, 6, EXTRA),
	};
	sample_vec samples = {};
	struct recording rec;
	byte_vec file = {};

	assert_no_error(open_records(&rec, &file, records, sizeof(records)));
	assert_string_equal(recording_info(&rec, "s"), "s");
	assert_int_equal(rec.dsos.at[1].flags, DSO_STRIPPED);
	assert_int_equal(rec.symbols.at[1].address, 64);
	assert_memory_equal(&rec.frames.at[1], (&(struct frame){ 1, 8, 1, 33, FRAME_INLINED }),
			    sizeof(struct frame));
	assert_int_equal(rec.scopes.at[0].levels.count, 2);
	assert_int_equal(rec.scopes.at[0].levels.at[1], 20);
	assert_int_equal(rec.accounts.at[0].label.tid, 42);
	assert_int_equal(rec.accounts.at[0].lost.cpu_ns, 5);
	assert_int_equal(rec.task_events.at[0].time, 48);
	assert_int_equal(rec.task_events.at[0].pid, 42);
	assert_int_equal(rec.task_events.at[0].args_size, 2);
	assert_int_equal(rec.losses[LOSS_EVENT], 6);
	recording_for_each_sample(&rec, collect_sample, &samples);
	assert_int_equal(samples.count, 1);
	assert_int_equal(samples.at->time, 4000);
	assert_int_equal(samples.at->cpu, 3);
	assert_int_equal(samples.at->parallelism, 2);
	assert_int_equal(samples.at->weight.cpu_ns, 1000);
	assert_int_equal(samples.at->weight.wall_ns, 992);
	assert_int_equal(samples.at->stack, 1);
	vec_deinit(&samples);
	recording_deinit(&rec);
	vec_deinit(&file);
}

static void fields_that_a_record_leaves_out_are_zero(void **state)
{
	struct recording rec;
	byte_vec file = {};

	assert_no_error(
		open_records(&rec, &file, BYTES(NAMED_SCOPE, RECORD(9, 14), RECORD(10, 0, 20))));
	assert_memory_equal(&rec.accounts.at[0].label, &(struct account_label){ .id = 7 },
			    sizeof(struct account_label));
	assert_int_equal(rec.accounts.at[0].total.wall_ns, 20);
	assert_int_equal(rec.accounts.at[0].total.cpu_ns, 0);
	recording_deinit(&rec);
	vec_deinit(&file);
}

static void assert_senseless(const u8 *records, size_t size)
{
	struct recording rec;
	byte_vec file = {};

	assert_refused(open_records(&rec, &file, records, size), "makes no sense", "new recording");
	vec_deinit(&file);
}

static void a_reference_to_nothing_is_refused(void **state)
{
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_INFO, 1, 2)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SYMBOL, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_FRAME, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_STACKS, 0, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_FRAME, 0), RECORD(TAG_STACKS, 1, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SCOPE_TIME, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_ACCOUNT, 7, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_ACCOUNT_TIME, 7, 1, 1)));
	assert_senseless(BYTES(NAMED_SCOPE,
			       RECORD(TAG_SAMPLES, 1, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 2)));
}

static void a_length_past_the_end_is_refused(void **state)
{
	assert_senseless(BYTES(NAMED_SCOPE, TAG_STRING, 2, 'x'));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_INFO, 0x81)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_SCOPE_TIME, 0, 0, 0, 2, 1)));
	assert_senseless(BYTES(NAMED_SCOPE, RECORD(TAG_TASK, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 1)));
	assert_senseless(BYTES(NAMED_SCOPE,
			       RECORD(TAG_SAMPLES, 2, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0)));
}

/* A header chunk, and then one for each checkpoint. Each adds 10 ns, 7 of them on a CPU. */
#define NR_CHUNKS 4

struct chunked {
	struct tape tape;
	size_t starts[NR_CHUNKS + 1];
};

static int chunked_create(void **state)
{
	struct chunked *file = xnew(struct chunked);
	struct writer *writer = tape_init(&file->tape);

	file->starts[0] = writer_size(writer);
	writer_info(writer, "engine", "module");
	for (int i = 0; i < NR_CHUNKS; i++) {
		if (i == 1) {
			writer_scope(writer, 0, "scope");
			writer_account(writer, &(struct account_label){ .id = 1 });
		}
		if (i) {
			writer_sample(writer, &(struct sample){ .account = 1, .time = 1000 * i });
			writer_scope_time(writer, 0, 0, 10 * i, (u64[]){ 3, 7 }, 2);
			writer_account_time(writer, 1, (struct weight){ 7, 7 }, (struct weight){});
		}
		assert_no_error(writer_commit(writer, i == NR_CHUNKS - 1));
		file->starts[i + 1] = writer_size(writer);
	}
	tape_open(&file->tape);
	*state = file;
	return 0;
}

static int chunked_destroy(void **state)
{
	tape_deinit(&((struct chunked *)*state)->tape);
	free(*state);
	return 0;
}

/* Opens a copy of exactly @size bytes, with one of them changed by @flip. */
static void assert_stops_at(const struct chunked *file, size_t size, size_t at, u8 flip)
{
	auto_free u8 *copy = memcpy(xcalloc_array(size, 1), file->tape.bytes, size);
	struct recording rec;
	struct error *error;
	int whole = 0;

	while (file->starts[whole + 1] <= at)
		whole++;
	if (flip)
		copy[at] ^= flip;
	error = recording_init(&rec, copy, size, "file", 0);
	if (whole < 2) {
		assert_refused(error, flip ? "file is damaged" : "file is cut short", "again");
		return;
	}
	assert_no_error(error);
	assert_int_equal(rec.end, flip ? RECORDING_DAMAGED : RECORDING_CUT_SHORT);
	assert_int_equal(rec.good_bytes, file->starts[whole]);
	assert_int_equal(rec.scopes.at[0].elapsed_ns, 10 * (whole - 1));
	assert_int_equal(rec.accounts.at[0].total.wall_ns, 7 * (whole - 1));
	assert_int_equal(rec.accounts.at[0].nr_samples, whole - 1);
	recording_deinit(&rec);
}

static void a_file_cut_anywhere_keeps_its_whole_chunks(void **state)
{
	const struct chunked *file = *state;

	assert_int_equal(file->tape.rec.end, RECORDING_WHOLE);
	for (size_t size = 1; size < file->tape.size; size++)
		assert_stops_at(file, size, size, 0);
}

static void flip_each_bit(const struct chunked *file, size_t from, size_t to)
{
	for (size_t at = from; at < to; at++)
		for (int bit = 0; bit < 8; bit++)
			assert_stops_at(file, file->tape.size, at, 1 << bit);
}

static void a_flipped_bit_reads_as_damage(void **state)
{
	const struct chunked *file = *state;

	for (int i = 0; i < NR_CHUNKS; i++)
		flip_each_bit(file, file->starts[i] + sizeof(u32), file->starts[i + 1]);
}

/* Such a chunk can seem to run past the end, like one that was cut. */
static void a_flipped_bit_in_a_stored_size_reads_as_damage(void **state)
{
	const struct chunked *file = *state;

	for (int i = 0; i < NR_CHUNKS; i++)
		flip_each_bit(file, file->starts[i], file->starts[i] + sizeof(u32));
}

static void other_files_and_newer_versions_are_refused(void **state)
{
	struct tape *tape = &((struct chunked *)*state)->tape;
	struct recording rec;

	assert_refused(recording_init(&rec, NULL, 0, "file", 0), "file is empty", "record");
	assert_refused(recording_init(&rec, "#!", 2, "file", 0), "not a recording", "-i");
	tape->bytes[offsetof(struct file_header, version)] = 100;
	assert_refused(recording_init(&rec, tape->bytes, tape->size, "file", 0),
		       "file has format version 100", "newer wplat");
	tape->bytes[7] ^= 1;
	assert_refused(recording_init(&rec, tape->bytes, tape->size, "file", 0), "not a recording",
		       "-i");
}

static void zigzag_keeps_small_differences_small(void **state)
{
	u64 seed = 1;

	for (u64 n = 1; n < 100; n++) {
		assert_int_equal(zigzag_encode(n), 2 * n);
		assert_int_equal(zigzag_encode(-n), 2 * n - 1);
	}
	assert_int_equal(zigzag_encode(INT64_MIN), UINT64_MAX);
	for (int i = 0; i < 10000; i++) {
		u64 value = random_bits(&seed, 64);

		assert_int_equal(zigzag_decode(zigzag_encode(value)), value);
		assert_int_equal(zigzag_decode(zigzag_encode(-value)), -value);
	}
}

static void a_weight_is_rounded_to_one_part_in_1024(void **state)
{
	u64 seed = 1;

	assert_int_equal(weight_encode(1023), 1023);
	assert_int_equal(weight_encode(2047), 1536);
	assert_int_equal(weight_encode(1000000), 6097);
	assert_int_equal(weight_decode(6097), 1000448);
	for (u64 code = 1; code <= weight_encode(INT64_MAX); code++) {
		assert_true(weight_decode(code) > weight_decode(code - 1));
		assert_int_equal(weight_encode(weight_decode(code)), code);
	}
	for (int i = 0; i < 100000; i++) {
		u64 ns = random_bits(&seed, 63);

		assert_in_range(weight_decode(weight_encode(ns)), ns - ns / 1024, ns + ns / 1024);
	}
}

#define chunked_test(test) cmocka_unit_test_setup_teardown(test, chunked_create, chunked_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_record_comes_back_as_written),
		cmocka_unit_test(samples_may_fill_several_records_between_checkpoints),
		cmocka_unit_test(equal_strings_and_stacks_are_written_once),
		cmocka_unit_test(ids_stay_right_when_the_writer_forgets_old_strings),
		cmocka_unit_test(chunks_after_the_last_balanced_one_are_not_read),
		cmocka_unit_test(text_that_an_earlier_chunk_had_takes_little_room),
		cmocka_unit_test(a_full_disk_fails_every_commit),
		cmocka_unit_test(samples_in_a_chained_chunk_are_refused),
		cmocka_unit_test(unknown_records_and_loss_causes_are_skipped),
		cmocka_unit_test(fields_after_the_known_ones_are_skipped),
		cmocka_unit_test(fields_that_a_record_leaves_out_are_zero),
		cmocka_unit_test(a_reference_to_nothing_is_refused),
		cmocka_unit_test(a_length_past_the_end_is_refused),
		chunked_test(a_file_cut_anywhere_keeps_its_whole_chunks),
		chunked_test(a_flipped_bit_reads_as_damage),
		chunked_test(a_flipped_bit_in_a_stored_size_reads_as_damage),
		chunked_test(other_files_and_newer_versions_are_refused),
		cmocka_unit_test(zigzag_keeps_small_differences_small),
		cmocka_unit_test(a_weight_is_rounded_to_one_part_in_1024),
	};

	return cmocka_run_group_tests_name("format", tests, NULL, NULL);
}
