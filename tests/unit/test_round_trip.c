// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#define NR_ITEMS 40 /* of each kind, in a random recording */
#define NR_SCOPES 3
#define NR_LEVELS 6
#define MAX_DEPTH 7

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
	struct wait_object objects[NR_ITEMS];
	struct wait waits[NR_ITEMS]; /* the odd ones are open */
	struct delay_share shares[NR_ITEMS];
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

/* One that the kernel may have cut inside a character is read without that character. */
static u32 any_comm(struct model *model)
{
	u64 i = random_below(&model->seed, NR_ITEMS);
	size_t length = strlen(model->texts[i]);

	return length && (u8)model->texts[i][length - 1] >= 0x80 ? 0 : model->strings[i];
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
		.name = any_comm(model),
		.cwd = any_string(model),
		.args = model->texts[i],
		.args_size = random_below(&model->seed, sizeof(model->texts[i])),
		.max_rss_bytes = any_u64(model),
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
		.comm = any_comm(model),
		.cgroup = any_string(model),
	};
	written = *label;
	written.scope = model->scopes[label->scope].id;
	writer_account(model->writer, &written);
}

static void write_wait(struct model *model, int i)
{
	struct wait *wait = &model->waits[i], written;
	u64 resumed = any_u64(model) | 1ULL << 42;
	u64 ready = resumed - (i % 2 ? 0 : random_bits(&model->seed, 40));

	model->objects[i] =
		(struct wait_object){ .kind = i % NR_OBJECT_KINDS, .name = any_string(model) };
	assert_int_equal(writer_wait_object(model->writer, &model->objects[i]), i + 1);
	*wait = (struct wait){
		.account = random_below(&model->seed, i + 1),
		.left = i % 3 ? ready - random_bits(&model->seed, 40) : 0,
		.ready = ready,
		.resumed = resumed,
		.gap_ns = i % 2 ? 0 : random_bits(&model->seed, 40),
		.reason = i % WPLAT_NR_REASONS,
		.waker_tid = any_u32(model),
		.waker = any_comm(model),
		.stack = model->stacks[i].id,
		.flags = (any_u32(model) & ~WAIT_UNFINISHED) | (i % 2 ? WAIT_UNFINISHED : 0),
		.syscall = any_string(model),
		.object = random_below(&model->seed, i + 2),
		.holder_tid = any_u32(model),
		.holder = any_comm(model),
	};
	written = *wait;
	written.account = model->accounts[wait->account].label.id;
	writer_wait(model->writer, &written);
	model->shares[i] = (struct delay_share){ any_u64(model), any_u64(model), any_u32(model),
						 any_comm(model) };
	writer_delay_share(model->writer, &model->shares[i]);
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
		.syscall = index % 8 ? 0 : any_string(model),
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
		write_wait(model, i);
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
	assert_same(read, written, max_rss_bytes);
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

static void check_wait(const struct model *model, const struct recording *rec, int i)
{
	assert_memory_equal(&rec->wait_objects.at[i + 1], &model->objects[i],
			    sizeof(struct wait_object));
	assert_memory_equal(i % 2 ? &rec->open_waits.at[i / 2] : &rec->waits.at[i / 2],
			    &model->waits[i], offsetof(struct wait, holder) + sizeof(u32));
	assert_memory_equal(&rec->delay_shares.at[i], &model->shares[i],
			    sizeof(struct delay_share));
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
		assert_same(&read.at[i], written, syscall);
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
	assert_int_equal(rec->waits.count, NR_ITEMS / 2);
	assert_int_equal(rec->open_waits.count, NR_ITEMS / 2);
	assert_int_equal(rec->delay_shares.count, NR_ITEMS);
	for (int i = 0; i < NR_SCOPES; i++)
		check_scope(&model, rec, i);
	for (int i = 0; i < NR_ITEMS; i++) {
		assert_string_equal(recording_string(rec, model.strings[i]), model.texts[i]);
		check_code(&model, rec, i);
		check_event(&rec->task_events.at[i], &model.events[i]);
		check_account(&rec->accounts.at[i], &model.accounts[i]);
		check_wait(&model, rec, i);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_record_comes_back_as_written),
		cmocka_unit_test(samples_may_fill_several_records_between_checkpoints),
	};

	return cmocka_run_group_tests_name("round trip", tests, NULL, NULL);
}
