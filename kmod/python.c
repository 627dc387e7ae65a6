// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/python_class.h>

#include "compat/arch.h"
#include "python.h"

/* One stack may cost about as much as the largest copy of a native one. */
#define BUDGET_BYTES WPLAT_MAX_STACK_BYTES
#define THREADS_PER_SAMPLE 32 /* on average, for a thread that is not running Python */

static struct wplat_python_cpu *python_of(const struct wplat_cpu *cpu)
{
	return this_cpu_ptr(cpu->rec->python_cpus);
}

static bool wants_callers(const struct wplat_recording *rec)
{
	return rec->sampler.stack_bytes || (rec->flags & WPLAT_F_USER_STACK);
}

static u64 find_thread_state(struct wplat_python_cpu *python, struct wplat_interpreter_match *match)
{
	unsigned long pointer = wplat_arch_thread_pointer();
	struct wplat_python_search search = {
		.lowest_id = pointer - WPLAT_ARCH_PTHREAD_BYTES,
		.highest_id = pointer,
		.hint = match->thread_state,
	};

	if (match->skip_threads) {
		match->skip_threads--;
		return 0;
	}
	match->thread_state = wplat_python_find_thread(&python->process, &search);
	if (!match->thread_state)
		match->skip_threads = search.steps / THREADS_PER_SAMPLE;
	return match->thread_state;
}

static noinline bool collect_frames(struct wplat_cpu *cpu, struct wplat_interpreter_match *match)
{
	const struct wplat_python *layout = &match->interpreter->layout;
	struct wplat_python_cpu *python = python_of(cpu);
	struct wplat_python_cursor cursor;
	u8 byte;

	/* This first read also fails if an NMI has landed where other page tables are loaded. */
	if (!wplat_interpreter_may_read(match->interpreter) ||
	    !wplat_arch_read_user(&byte, match->text + layout->runtime, 1))
		return false;
	python->budget = BUDGET_BYTES;
	python->process = (struct wplat_python_process){
		.layout = layout,
		.text = match->text,
		.budget = &python->budget,
	};
	pagefault_disable();
	cursor = wplat_python_innermost(&python->process, find_thread_state(python, match));
	python->innermost = cursor.frame;
	/* The innermost may be a trampoline. */
	python->stack.nr_frames =
		wplat_python_walk(&python->process, &cursor, python->frames,
				  wants_callers(cpu->rec) ? WPLAT_PYTHON_MAX_FRAMES : 2);
	pagefault_enable();
	python->stack.flags = cursor.frame ? WPLAT_PYTHON_CUT : 0;
	return python->stack.nr_frames;
}

bool wplat_python_collect(struct wplat_cpu *cpu, bool from_user)
{
	const struct wplat_interpreters *table = cpu->rec->interpreters;
	struct wplat_interpreter_match *match;

	/* During an exec, the mm can be one that is not yet filled in. */
	if (!table || !current->mm || current->in_execve ||
	    (current->flags & (PF_KTHREAD | PF_IO_WORKER)))
		return false;
	match = &container_of(cpu->curr->offcpu, struct wplat_thread, offcpu)->python;
	wplat_interpreter_update_match(match, table, from_user);
	return match->interpreter && collect_frames(cpu, match);
}

u64 wplat_python_hash(const struct wplat_cpu *cpu)
{
	const struct wplat_python_cpu *python = python_of(cpu);
	u64 hash = 0;

	for (u32 i = 0; i < python->stack.nr_frames; i++)
		hash = wplat_python_mix(wplat_python_mix(hash, python->frames[i].code),
					python->frames[i].instruction);
	return hash;
}

/* Only a version whose frames have no shims between them is asked for this. */
static u64 frame_address(struct wplat_python_cpu *python, u32 index)
{
	const struct wplat_python_process *process = &python->process;
	u64 frame = python->innermost;

	while (index--)
		frame = wplat_python_word(process, frame, process->layout->frame_previous);
	return frame;
}

static const struct wplat_python_text *best_name(struct wplat_python_cpu *python, u32 index)
{
	if (python->process.layout->frame_locals &&
	    wplat_python_qualify(&python->process, &python->qualified, &python->code.name,
				 frame_address(python, index)))
		return &python->qualified;
	return &python->code.name;
}

/* Writes the record for python->code, which frame @index runs. Like a sample, it may be dropped. */
static bool write_code(struct wplat_cpu *cpu, struct wplat_python_cpu *python, u32 index)
{
	const struct wplat_python_code *code = &python->code;
	size_t size = sizeof(struct wplat_record_python_code) + code->file.bytes;
	u32 lines = min_t(u64, WPLAT_PYTHON_MAX_LINES, cpu->ring.writer.size / 8);
	struct wplat_record_python_code *record;
	const struct wplat_python_text *name;

	lines = min(lines, code->lines_bytes);
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) < size + WPLAT_PYTHON_MAX_TEXT + lines)
		return false;
	name = best_name(python, index);
	python->budget -= lines;
	if (python->budget < 0)
		return false;
	size += name->bytes;
	record = wplat_ring_cursor(&cpu->ring.writer);
	memcpy(record + 1, name->words, name->bytes);
	memcpy((void *)(record + 1) + name->bytes, code->file.words, code->file.bytes);
	/* A part of a long table may be swapped out, and the name is worth more than the lines. */
	if (lines && !wplat_arch_read_user((void *)record + size, code->lines, lines))
		lines = 0;
	*record = (struct wplat_record_python_code){
		.id = code->id,
		.first_line = code->first_line,
		.lines_bytes = lines,
		.name_bytes = name->bytes,
		.file_bytes = code->file.bytes,
		.name_width = name->width,
		.file_width = code->file.width,
		.version = python->process.layout->version,
	};
	wplat_cpu_publish(cpu, &record->header, WPLAT_RECORD_PYTHON_CODE,
			  lines < code->lines_bytes ? WPLAT_PYTHON_LINES_CUT : 0, size + lines);
	return true;
}

/* An id is remembered only once its record is in the ring, so a dropped one is tried again. */
static void announce_code(struct wplat_cpu *cpu, struct wplat_python_cpu *python, u32 index)
{
	u64 id = python->code.id;
	u64 *pair = python->named[id % WPLAT_PYTHON_NAMED_SETS];

	if (pair[0] == id || (pair[1] != id && !write_code(cpu, python, index)))
		return;
	pair[1] = pair[0];
	pair[0] = id;
}

/* Turns the address in frame @index into an id, or into 0. */
static enum wplat_python_kind name_frame(struct wplat_cpu *cpu, struct wplat_python_cpu *python,
					 u32 index)
{
	struct wplat_python_frame *frame = &python->frames[index];
	struct wplat_python_recent *recent =
		&python->recents[hash_64(frame->code, WPLAT_PYTHON_RECENT_BITS)];

	if (recent->serial != python->serial || recent->address != frame->code) {
		enum wplat_python_kind kind =
			wplat_python_read_next_code(&python->process, &python->code, frame->code);

		if (kind != WPLAT_PYTHON_NAMED) {
			frame->code = 0;
			return kind;
		}
		*recent = (struct wplat_python_recent){ python->serial, frame->code,
							python->code.id };
		announce_code(cpu, python, index);
	}
	frame->code = recent->id;
	return WPLAT_PYTHON_NAMED;
}

static size_t stack_bytes(const struct wplat_python_cpu *python)
{
	return sizeof(python->stack) + python->stack.nr_frames * sizeof(*python->frames);
}

size_t wplat_python_name(struct wplat_cpu *cpu)
{
	u32 wanted = wants_callers(cpu->rec) ? WPLAT_PYTHON_MAX_FRAMES : 1, kept = 0, index;
	struct wplat_python_cpu *python = python_of(cpu);

	python->serial++;
	python->code.file_string = 0;
	pagefault_disable();
	for (index = 0; index < python->stack.nr_frames && kept < wanted; index++) {
		enum wplat_python_kind kind = name_frame(cpu, python, index);

		if (kind == WPLAT_PYTHON_NOT_CODE)
			break;
		if (kind != WPLAT_PYTHON_TRAMPOLINE)
			python->frames[kept++] = python->frames[index];
	}
	pagefault_enable();
	if (index < python->stack.nr_frames)
		python->stack.flags |= WPLAT_PYTHON_CUT;
	python->stack.nr_frames = kept;
	return kept ? stack_bytes(python) : 0;
}

void wplat_python_write(const struct wplat_cpu *cpu, void *out)
{
	const struct wplat_python_cpu *python = python_of(cpu);

	memcpy(out, &python->stack, sizeof(python->stack));
	memcpy(out + sizeof(python->stack), python->frames,
	       stack_bytes(python) - sizeof(python->stack));
}
