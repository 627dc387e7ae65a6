// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/moved_text.h"
#include "capture/python/process.h"
#include "capture/python/reader.h"
#include "capture/python/stack.h"
#include "util/proc.h"
#include "util/stall.h"

#define NOT_PYTHON 1
#define MAX_LOOPS 1024
#define SHORTEST_INTERVAL (2 * NS_PER_MS)
#define AGE_PER_INTERVAL 16
#define SWEEP_INTERVAL (30 * NS_PER_S)
/* A loop that is smaller has its instructions in functions of their own, which call each other. */
#define LEAST_LOOP_BYTES 8192

/* A process that has an interpreter. */
struct program {
	u32 pid;
	struct mapped_file *file; /* with a reference */
	const struct python_interpreter *interpreter;
	u64 text;
	struct python_process *process; /* NULL until it is needed, and after a stall */
	bool asked;			/* it is in the reader's list */
	bool ended;			/* so it is only there */
};

/* What to add to one record. */
struct change {
	size_t record;		 /* its offset in the batch */
	struct program *program; /* or NULL */
	u32 query;
};

struct python_reader {
	struct engine *engine;
	bool reads_samples;
	bool keeps_stacks; /* else a sample has a copy of its stack only for our sake */
	struct spaces spaces;
	struct python_files files;
	struct clue_finder finder;
	struct map programs; /* by pid: one of them, or NOT_PYTHON, or 0 if that is not known */
	u64 latest_start;
	u64 swept;
	bool noted;
	/* For one batch. */
	VEC(struct program *) asked;
	VEC(struct change) changes;
	byte_vec changed;
};

struct python_reader *python_reader_create(struct engine *engine)
{
	const struct capture_options *options = engine->options;
	struct python_reader *reader;

	if (options->no_python || !options_take_samples(options) ||
	    (!engine->type->copy_stacks && !options->off_cpu))
		return NULL;
	reader = xnew(struct python_reader);
	reader->engine = engine;
	reader->reads_samples = engine->type->copy_stacks;
	reader->keeps_stacks = options->stacks == STACKS_DWARF;
	return reader;
}

static void program_destroy(struct program *program)
{
	if (program->process)
		python_process_destroy(program->process);
	mapped_file_put(program->file);
	free(program);
}

void python_reader_destroy(struct python_reader *reader)
{
	if (!reader)
		return;
	map_for_each(slot, &reader->programs)
		if (slot->value != NOT_PYTHON)
			program_destroy(map_slot_pointer(slot));
	map_deinit(&reader->programs);
	spaces_deinit(&reader->spaces);
	python_files_deinit(&reader->files);
	clue_finder_deinit(&reader->finder);
	vec_deinit(&reader->asked);
	vec_deinit(&reader->changes);
	vec_deinit(&reader->changed);
	free(reader);
}

static void end_program(struct python_reader *reader, u32 pid)
{
	u64 entry = map_get(&reader->programs, pid);
	struct program *program = (void *)(size_t)entry;

	if (entry)
		map_set(&reader->programs, pid, 0);
	if (entry <= NOT_PYTHON)
		return;
	program->ended = true;
	if (!program->asked)
		program_destroy(program);
}

static void note(struct python_reader *reader, const struct mapped_file *file, const char *what)
{
	auto_free char *text = reader->noted ? NULL : xformat("%s %s", file->path, what);

	if (text)
		batch_add_info(&reader->changed, PYTHON_NOTE_KEY, text);
	reader->noted = true;
}

/* NULL unless @mapping is the start of an interpreter's code. */
static struct program *start_program(struct python_reader *reader, u32 pid,
				     const struct mapping *mapping)
{
	const struct python_interpreter *interpreter =
		python_files_get(&reader->files, pid, mapping, &reader->changed);
	u64 offset = interpreter ? interpreter->layout.text_offset - mapping->offset : 0;
	struct program *program;

	if (!interpreter || offset >= mapping->end - mapping->start)
		return NULL;
	program = xnew(struct program);
	*program = (struct program){ pid, mapped_file_get(mapping->file), interpreter,
				     .text = mapping->start + offset };
	map_set_pointer(&reader->programs, pid, program);
	return program;
}

static struct program *find_program(struct python_reader *reader, u32 pid)
{
	u64 entry = map_get(&reader->programs, pid);
	const struct space *space = entry ? NULL : spaces_get(&reader->spaces, pid);

	if (!space)
		return entry == NOT_PYTHON ? NULL : (void *)(size_t)entry;
	vec_for_each(mapping, &space->mappings) {
		struct program *program = start_program(reader, pid, mapping);

		if (program)
			return program;
	}
	map_set(&reader->programs, pid, NOT_PYTHON);
	return NULL;
}

static bool calls_by_tails(const struct program *program)
{
	const struct python_loop *loop = &program->interpreter->loop;
	u64 size = 0;

	for (u32 i = 0; i < loop->count; i++)
		size += loop->parts[i].size;
	return size < LEAST_LOOP_BYTES;
}

static void ask_for_stacks(struct python_reader *reader, const struct program *program, u32 tid)
{
	if (reader->keeps_stacks || calls_by_tails(program))
		return;
	if (!reader->engine->type->copy_stacks(reader->engine, program->pid, tid) &&
	    proc_is_alive(tid))
		note(reader, program->file,
		     "has only native frames in some threads, whose stacks could not be copied: record with -g");
}

/* A file that was there before, or is outside the scope, is left alone until a sample needs it. */
static void take_mapping(struct python_reader *reader, const struct record_map *record)
{
	const struct mapping *mapping = &record->mapping;
	u64 entry = map_get(&reader->programs, record->pid);
	struct program *program;

	/* Code that has been moved onto huge pages is still its file's. */
	if (record->header.flags & RECORD_MAP_MAY_BE_COPY &&
	    space_find(spaces_get(&reader->spaces, record->pid), mapping->start))
		return;
	mapped_file_get(mapping->file);
	spaces_map(&reader->spaces, record->pid, *mapping);
	if (entry > NOT_PYTHON)
		return;
	if (entry)
		map_set(&reader->programs, record->pid, 0);
	if (!reader->reads_samples || !record->header.time || mapping->file->deferred ||
	    !python_files_get(&reader->files, record->pid, mapping, &reader->changed))
		return;
	program = find_program(reader, record->pid);
	if (!program)
		return;
	reader->latest_start = record->header.time;
	ask_for_stacks(reader, program, record->pid);
}

static struct python_process *process_of(struct python_reader *reader, struct program *program)
{
	if (!program->process)
		program->process =
			python_process_create(program->pid, &program->interpreter->layout,
					      program->text, reader->engine->options->stacks);
	return program->process;
}

/* /proc gives too few registers to unwind by, but a thread that runs Python has its state at hand. */
static void add_whole_stack(struct clues *clues, const struct wplat_record_sample *sample)
{
	u32 count = MIN(sample->stack_bytes / sizeof(u64), UINT16_MAX);

	*vec_push(&clues->loops) = (struct loop_clues){ clues->words.count, .count = count };
	memcpy(vec_extend(&clues->words, count), sample_regs(sample) + ARCH_NR_REGS,
	       count * sizeof(u64));
}

/* Returns whether a query was added. */
static bool add_query(struct python_reader *reader, struct program *program,
		      const struct wplat_record *record)
{
	const struct wplat_record_sample *sample = record_sample(record);
	const struct wplat_record_wait *wait = (const void *)record;
	struct python_process *process = process_of(reader, program);
	struct python_query query = { .tid = sample->tid,
				      .sp = sample_regs(sample)[ARCH_REG_SP],
				      .first_loop = process->clues.loops.count };
	struct clue_request request = { sample, spaces_get(&reader->spaces, sample->pid),
					program->file, program->interpreter,
					process->with_callers ? MAX_LOOPS : 1 };

	if (record->type == RECORD_SLEEPER) {
		query.asleep = true;
		query.switches = ((const struct record_sleeper *)record)->switches;
		add_whole_stack(&process->clues, sample);
	} else if (calls_by_tails(program)) {
		note(reader, program->file,
		     "has a tail-calling interpreter, whose running functions only the module can read");
	} else {
		query.whole = clues_find(&reader->finder, &request, &process->clues);
	}
	if (reader->finder.problem && !reader->noted) {
		auto_free char *what = xformat(
			"cannot be decoded, so some of its frames may be missing or wrong: %s",
			reader->finder.problem);

		note(reader, program->file, what);
	}
	if (record->type == WPLAT_RECORD_WAIT) {
		query.from = wait->left;
		query.until = wait->resumed;
	}
	query.nr_loops = process->clues.loops.count - query.first_loop;
	if (!query.nr_loops)
		return false;
	*vec_push(&process->queries) = query;
	if (!program->asked)
		*vec_push(&reader->asked) = program;
	program->asked = true;
	return true;
}

static void take_sample(struct python_reader *reader, const struct wplat_record *record,
			size_t offset)
{
	const struct wplat_record_sample *sample = record_sample(record);
	bool is_sample = record->type == WPLAT_RECORD_SAMPLE;
	struct program *program;

	if ((!reader->reads_samples && record->type != RECORD_SLEEPER) ||
	    (!is_sample && !sample->stack_bytes))
		return;
	program = find_program(reader, sample->pid);
	if (program && !sample_regs(sample))
		ask_for_stacks(reader, program, sample->tid);
	if (program && sample_regs(sample) && add_query(reader, program, record))
		*vec_push(&reader->changes) =
			(struct change){ offset, program, program->process->queries.count - 1 };
	else if (is_sample && sample->nr_regs && !reader->keeps_stacks)
		*vec_push(&reader->changes) = (struct change){ .record = offset };
}

static void take_record(struct python_reader *reader, const struct wplat_record *record,
			size_t offset)
{
	const struct record_space *space = (const void *)record;

	if (record_sample(record)) {
		take_sample(reader, record, offset);
	} else if (record->type == RECORD_MAP) {
		take_mapping(reader, (const void *)record);
	} else if (record->type == RECORD_SPACE_FORK) {
		if (map_get(&reader->programs, space->parent_pid) > NOT_PYTHON)
			reader->latest_start = clock_now();
		end_program(reader, space->pid);
		spaces_fork(&reader->spaces, space->pid, space->parent_pid);
	} else if (record->type == RECORD_SPACE_DROP) {
		end_program(reader, space->pid);
		spaces_drop(&reader->spaces, space->pid);
	}
}

static void read_heap(struct python_reader *reader, struct program *program)
{
	struct python_process *process = program->process;

	if (!stall_call_in_thread(program->pid, python_process_answer, python_process_destroy,
				  process)) {
		program->process = NULL;
		return;
	}
	if (process->heap.refused && proc_is_alive(program->pid))
		note(reader, program->file,
		     "has only native frames where wplat may not read its memory: record with sudo");
	if (process->codes.records.count)
		bytes_append(&reader->changed, process->codes.records.at,
			     process->codes.records.count);
}

/* On the perf engine, nothing follows a sample's copy of its stack. */
static void add_changed(struct python_reader *reader, const struct change *change,
			const struct wplat_record *record)
{
	const struct wplat_record_sample *sample = record_sample(record);
	const struct python_process *process = change->program ? change->program->process : NULL;
	const struct python_query *query = process ? &process->queries.at[change->query] : NULL;
	bool drops_stack = record->type == WPLAT_RECORD_SAMPLE && !reader->keeps_stacks;
	size_t size = drops_stack ? (size_t)((const u8 *)sample_regs(sample) - (const u8 *)record) :
				    record->size;
	byte_vec *out = &reader->changed;
	size_t start = out->count;
	struct wplat_record_sample *copy;

	bytes_append(out, record, size);
	if (query && query->nr_frames) {
		struct wplat_python_stack stack = { query->nr_frames,
						    query->cut ? WPLAT_PYTHON_CUT : 0 };

		bytes_append(out, &stack, sizeof(stack));
		bytes_append(out, process->frames.at + query->first_frame,
			     query->nr_frames * sizeof(*process->frames.at));
	}
	((struct wplat_record *)(out->at + start))->size = out->count - start;
	copy = (void *)(out->at + start + ((const u8 *)sample - (const u8 *)record));
	if (out->count > start + size)
		copy->header.flags |= WPLAT_SAMPLE_PYTHON;
	if (drops_stack)
		copy->nr_regs = copy->stack_bytes = 0;
}

/* The notes and the names are in the new batch already, and so come first. */
static void change_batch(struct python_reader *reader, byte_vec *batch)
{
	byte_vec old = *batch;
	size_t done = 0;

	vec_for_each(change, &reader->changes) {
		const struct wplat_record *record = (const void *)(old.at + change->record);

		bytes_append(&reader->changed, old.at + done, change->record - done);
		add_changed(reader, change, record);
		done = change->record + record->size;
	}
	bytes_append(&reader->changed, old.at + done, old.count - done);
	*batch = reader->changed;
	reader->changed = old;
	reader->changed.count = 0;
	reader->changes.count = 0;
}

void python_reader_take(struct python_reader *reader, byte_vec *batch)
{
	if (!reader)
		return;
	batch_for_each(record, batch)
		take_record(reader, record, (const u8 *)record - batch->at);
	vec_for_each(program, &reader->asked)
		read_heap(reader, *program);
	if (reader->changes.count || reader->changed.count)
		change_batch(reader, batch);
	vec_for_each(program, &reader->asked) {
		(*program)->asked = false;
		if ((*program)->ended)
			program_destroy(*program);
		else if ((*program)->process)
			python_process_end_round((*program)->process);
	}
	reader->asked.count = 0;
	if (reader->finder.tables.count && clock_now() - reader->swept > SWEEP_INTERVAL) {
		clue_finder_sweep(&reader->finder);
		reader->swept = clock_now();
	}
}

u64 python_reader_interval(const struct python_reader *reader, u64 interval)
{
	if (!reader || !reader->reads_samples || !reader->latest_start)
		return interval;
	return MIN(interval,
		   MAX(SHORTEST_INTERVAL, (clock_now() - reader->latest_start) / AGE_PER_INTERVAL));
}
