// SPDX-License-Identifier: GPL-2.0-only
#include "capture/python/process.h"
#include "capture/python/stack.h"
#include "capture/sleepers/members.h"

#define MAX_THREADS 4096
#define FETCHES_PER_QUERY 256
#define FETCHES_PER_ROUND 8192
/* How far before a word the start of its code is looked for. Most words are no instruction's. */
#define NEAR_BYTES 1024
#define FAR_BYTES (16 << 10)
#define FARTHEST_BYTES (256 << 10)

struct python_thread {
	u64 state;		      /* its PyThreadState */
	struct snapshot snapshots[2]; /* the latest first */
	u32 round;		      /* of that one */
	struct snapshot sleep;
	u64 slept; /* when that was taken, with the thread asleep throughout */
};

/* A word that is a multiple of 8 is more likely to point to an object than to an instruction. */
struct reach {
	u32 aligned;
	u32 other;
};

/* A native frame's innermost Python frame. */
struct position {
	struct code code;
	u64 instruction;
};

struct python_process *python_process_create(u32 pid, const struct wplat_python *layout, u64 text,
					     bool with_callers)
{
	struct python_process *process = xnew(struct python_process);

	process->pid = pid;
	process->with_callers = with_callers;
	heap_init(&process->heap, layout, text);
	process->codes.heap = &process->heap;
	return process;
}

static void forget_threads(struct python_process *process)
{
	map_for_each(slot, &process->threads) {
		struct python_thread *thread = map_slot_pointer(slot);

		vec_deinit(&thread->snapshots[0].frames);
		vec_deinit(&thread->snapshots[1].frames);
		vec_deinit(&thread->sleep.frames);
		free(thread);
	}
	map_deinit(&process->threads);
}

void python_process_destroy(void *data)
{
	struct python_process *process = data;

	forget_threads(process);
	heap_deinit(&process->heap);
	codes_deinit(&process->codes);
	callers_deinit(&process->callers);
	vec_deinit(&process->states);
	vec_deinit(&process->queries);
	vec_deinit(&process->clues.loops);
	vec_deinit(&process->clues.words);
	vec_deinit(&process->frames);
	free(process);
}

void python_process_end_round(struct python_process *process)
{
	process->states.count = 0;
	process->queries.count = 0;
	process->clues.loops.count = 0;
	process->clues.words.count = 0;
	process->frames.count = 0;
	process->codes.records.count = 0;
}

static const u64 *words_of(const struct python_process *process, const struct loop_clues *loop)
{
	return process->clues.words.at + loop->first;
}

/* Before 3.11 a snapshot serves only to find classes, and from then on only to find callers. */
static bool needs_snapshots(const struct python_process *process)
{
	return process->with_callers || !process->heap.layout.code_bytecode;
}

static struct python_thread *find_thread(struct python_process *process,
					 const struct python_query *query)
{
	const struct loop_clues *loop = &process->clues.loops.at[query->first_loop];
	struct python_thread *thread = map_get_pointer(&process->threads, query->tid);

	if (!thread) {
		thread = xnew(struct python_thread);
		map_set_pointer(&process->threads, query->tid, thread);
	}
	if (!query->asleep && !needs_snapshots(process))
		return thread;
	if (thread->state && words_contain(words_of(process, loop), loop->count, thread->state))
		return thread;
	if (!process->states.count)
		thread_states_read(&process->states, &process->heap);
	thread->state = thread_states_find(&process->states, words_of(process, loop), loop->count,
					   query->sp);
	return thread;
}

static void qualify(struct python_process *process, const struct snapshot *snapshot)
{
	vec_for_each(frame, &snapshot->frames)
		if (frame->code)
			codes_qualify(&process->codes,
				      (struct code){ frame->code_address, .id = frame->code },
				      frame->address);
}

static void take_snapshot(struct python_process *process, struct python_thread *thread)
{
	bool inlines_calls = process->heap.layout.code_bytecode;
	struct snapshot spare = thread->snapshots[1];

	if (!needs_snapshots(process) || !thread->state || thread->round == process->codes.round)
		return;
	thread->round = process->codes.round;
	thread->snapshots[1] = thread->snapshots[0];
	thread->snapshots[0] = spare;
	snapshot_take(thread->snapshots, thread->snapshots + 1, &process->codes, thread->state,
		      true);
	if (inlines_calls)
		callers_learn(&process->callers, thread->snapshots);
	else
		qualify(process, thread->snapshots);
}

/* Of words that may be stale, all that point into code must agree. */
static struct position agreed_position(struct python_process *process, const u64 *words,
				       size_t count, u32 reach)
{
	struct position found = {};

	for (size_t i = 0; i < count; i++) {
		struct code code = codes_around(&process->codes, words[i], reach);

		if (code.id && found.code.id && code.address != found.code.address)
			return (struct position){};
		if (code.id && words[i] > found.instruction)
			found = (struct position){ code, words[i] };
	}
	return found;
}

/* The loop also has the start of the bytecode at hand, which says nothing of the line. */
static struct position live_position(struct python_process *process, const u64 *words, size_t count,
				     struct reach reach)
{
	struct position found = {};

	for (size_t i = 0; i < count && found.instruction <= found.code.start; i++) {
		bool aligned = words[i] % sizeof(u64) == 0;
		struct code code;

		if (found.code.id) {
			if (code_holds(found.code, words[i]))
				found.instruction = words[i];
			continue;
		}
		code = codes_around(&process->codes, words[i],
				    aligned ? reach.aligned : reach.other);
		if (code.id)
			found = (struct position){ code, words[i] };
	}
	return found;
}

/* From 3.11 on the bytecode is within its code object, so the instruction pointer says it all. */
static struct position locate_inline(struct python_process *process, const struct loop_clues *loop)
{
	static const struct reach reaches[] = {
		{ 0, 0 },
		{ 0, 4 * NEAR_BYTES },
		{ NEAR_BYTES, 0 },
		{ FAR_BYTES, FARTHEST_BYTES },
	};
	const u64 *words = words_of(process, loop);
	struct position found = {};

	for (size_t i = 0; i < ARRAY_SIZE(reaches) && !found.code.id; i++)
		found = live_position(process, words, loop->nr_live, reaches[i]);
	if (!found.code.id)
		found = agreed_position(process, words, loop->nr_fresh, NEAR_BYTES);
	/* While a call is being made or undone, the loop may have only the code object. */
	for (size_t i = 0; i < loop->nr_live && !found.code.id; i++)
		found.code = codes_at(&process->codes, words[i]);
	return found;
}

static u64 instruction_in(struct code code, const u64 *words, size_t count)
{
	u64 found = 0;

	for (size_t i = 0; i < count && found <= code.start; i++)
		if (code_holds(code, words[i]) && words[i] >= code.start)
			found = words[i];
	return found;
}

/*
 * Before 3.11 equal functions share their bytecode, so the loop must hold both an instruction and its
 * code object, or else the frame that points to that.
 */
static struct position locate_apart(struct python_process *process, const struct loop_clues *loop)
{
	enum {
		KNOWN_CODE,
		ANY_CODE,
		FRAME,
		NR_PASSES
	};
	const u64 *words = words_of(process, loop);

	for (int pass = 0; pass < NR_PASSES; pass++) {
		for (size_t i = 0; i < (pass == FRAME ? loop->nr_fresh : loop->count); i++) {
			u64 address = words[i];
			struct position found;

			if (address % sizeof(u64) ||
			    (pass == KNOWN_CODE && !codes_are_known_at(&process->codes, address)))
				continue;
			if (pass == FRAME)
				address = heap_word(&process->heap, address,
						    process->heap.layout.frame_code);
			found.code = codes_at(&process->codes, address);
			found.instruction = instruction_in(found.code, words, loop->nr_fresh);
			if (found.instruction <= found.code.start && loop->dispatches)
				found.instruction = instruction_in(found.code, words, loop->count);
			if (found.instruction)
				return found;
		}
	}
	return (struct position){};
}

/* The pointer has mostly moved past the instruction that is running. */
static struct wplat_python_frame frame_at(const struct python_process *process, struct position at)
{
	int offset = (int)(MAX(at.instruction, at.code.start + 2) - at.code.start - 2);

	return (struct wplat_python_frame){
		.code = at.code.id,
		.instruction = process->heap.layout.version == 10 ? offset / 2 : offset,
		.flags = at.instruction ? 0 : PYTHON_FRAME_NO_LINE,
	};
}

/* As a loop starts or returns, its registers still or already hold what the loop outside it has. */
static bool is_callers(const struct python_process *process, const struct loop_clues *loop,
		       u64 instruction)
{
	return !words_contain(words_of(process, loop), loop->nr_live, instruction) &&
	       words_contain(words_of(process, loop + 1), loop[1].nr_live, instruction);
}

static void add_loop(struct python_process *process, const struct python_query *query,
		     const struct python_thread *thread, u32 index)
{
	const struct loop_clues *loop = &process->clues.loops.at[query->first_loop + index];
	bool inlines_calls = process->heap.layout.code_bytecode;
	struct position at = (inlines_calls ? locate_inline : locate_apart)(process, loop);
	struct caller_question question = {
		.code = at.code.id,
		.words = words_of(process, loop),
		.nr_words = loop->nr_fresh,
		.after = query->whole && thread->round == process->codes.round ? thread->snapshots :
										 NULL,
		.outer_loops = query->nr_loops - 1 - index,
	};
	python_frame_vec *frames = &process->frames;

	if (!index && query->nr_loops > 1 && is_callers(process, loop, at.instruction)) {
		*vec_push(frames) = (struct wplat_python_frame){ .flags = PYTHON_FRAME_NONE |
									  WPLAT_PYTHON_ENTRY };
		return;
	}
	*vec_push(frames) = frame_at(process, at);
	if (inlines_calls && process->with_callers)
		callers_add(&process->callers, &question, frames);
	frames->at[frames->count - 1].flags |= WPLAT_PYTHON_ENTRY;
}

static void add_sleep(struct python_process *process, struct python_query *query,
		      const struct snapshot *sleep)
{
	for (size_t i = sleep->frames.count; i--;) {
		const struct seen_frame *frame = &sleep->frames.at[i];

		*vec_push(&process->frames) = (struct wplat_python_frame){
			.code = frame->code,
			.instruction = frame->instruction,
			.flags = frame->entry ? WPLAT_PYTHON_ENTRY : 0,
		};
	}
	query->cut = sleep->cut;
}

/* If it has not run since its stack was read, memory is as it was then. */
static void answer_sleeper(struct python_process *process, struct python_query *query,
			   struct python_thread *thread)
{
	u64 now = clock_now();

	thread->slept = 0;
	if (!thread->state)
		return;
	snapshot_take(&thread->sleep, &(struct snapshot){}, &process->codes, thread->state, false);
	if (!members_still_asleep(process->pid, query->tid, query->switches))
		return;
	thread->slept = now;
	qualify(process, &thread->sleep);
	add_sleep(process, query, &thread->sleep);
}

static void answer(struct python_process *process, struct python_query *query)
{
	struct python_thread *thread = find_thread(process, query);

	query->first_frame = process->frames.count;
	if (query->asleep) {
		answer_sleeper(process, query, thread);
	} else if (query->from < thread->slept && thread->slept < query->until) {
		add_sleep(process, query, &thread->sleep);
	} else {
		take_snapshot(process, thread);
		for (u32 i = 0; i < query->nr_loops; i++)
			add_loop(process, query, thread, i);
		query->cut = !query->whole;
	}
	query->nr_frames = process->heap.refused ? 0 : process->frames.count - query->first_frame;
}

void python_process_answer(void *data)
{
	struct python_process *process = data;
	struct heap *heap = &process->heap;

	if (process->threads.count >= MAX_THREADS)
		forget_threads(process);
	heap_refresh(heap);
	heap->fetches_left = FETCHES_PER_ROUND + FETCHES_PER_QUERY * process->queries.count;
	heap->refused = false;
	codes_begin_round(&process->codes);
	vec_for_each(query, &process->queries) {
		/* A thread that has ended leaves the process's memory to the others. */
		if (heap->tid != query->tid && (heap->gone || !heap->tid)) {
			heap->tid = heap->tid == process->pid ? query->tid : process->pid;
			heap->gone = false;
			heap_refresh(heap);
		}
		answer(process, query);
	}
	heap_trim(heap);
}
