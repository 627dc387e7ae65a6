// SPDX-License-Identifier: GPL-2.0-only
#include "capture/python/snapshot.h"
#include "symbols/python/layouts.h"

#define MAX_FRAMES 2048
#define RECHECK_AGE 8

void thread_states_read(thread_state_vec *states, struct heap *heap)
{
	const struct wplat_python *layout = &heap->layout;
	u64 interpreter =
		heap_word(heap, heap->process.text + layout->runtime, layout->runtime_interpreters);

	states->count = 0;
	for (int i = 0; interpreter && i < WPLAT_PYTHON_MAX_INTERPRETERS; i++) {
		for (u64 state = heap_word(heap, interpreter, layout->interpreter_threads);
		     state && states->count < WPLAT_PYTHON_MAX_THREADS;
		     state = heap_word(heap, state, layout->thread_next))
			*vec_push(states) =
				(struct thread_state){ state,
						       heap_word(heap, state, layout->thread_id) };
		interpreter = heap_word(heap, interpreter, layout->interpreter_next);
	}
}

/*
 * A stack may also point to the state of a thread that had the GIL. A pthread's descriptor lies just
 * above its stack. None lies above the first thread's, whose state is mostly the last in the list.
 */
u64 thread_states_find(const thread_state_vec *states, const u64 *words, size_t count, u64 sp)
{
	u64 nearest = ~0ULL;

	vec_for_each(state, states)
		if (state->pthread > sp)
			nearest = MIN(nearest, state->pthread);
	for (size_t i = states->count; i--;)
		if ((nearest == ~0ULL || states->at[i].pthread == nearest) &&
		    words_contain(words, count, states->at[i].address))
			return states->at[i].address;
	return 0;
}

/* A frame that has returned stays in memory. From 3.14 on it then has no code. */
static bool has_stopped_calling(struct heap *heap, u64 frame)
{
	u16 version = heap->layout.version;

	return version >= 11 && version <= 13 &&
	       (int)heap_word(heap, frame, PYTHON_FRAME_STACK_TOP) < 0;
}

/* Innermost first. */
static void read_chain(struct snapshot *snapshot, struct heap *heap, u64 thread, bool running)
{
	struct wplat_python_cursor cursor = wplat_python_innermost(&heap->process, thread);
	struct wplat_python_frame frame[2];

	/* This passes any shim, so that the cursor is always at the frame that comes next. */
	wplat_python_walk(&heap->process, &cursor, frame, 0);
	for (int i = 0; cursor.frame && i < MAX_FRAMES; i++) {
		size_t count = snapshot->frames.count;
		u64 address = cursor.frame;

		if (!wplat_python_walk(&heap->process, &cursor, frame, 1))
			break;
		if (running && (!frame->code || (count && !snapshot->frames.at[count - 1].entry &&
						 has_stopped_calling(heap, address))))
			snapshot->frames.count = 0;
		if (frame->code)
			*vec_push(&snapshot->frames) =
				(struct seen_frame){ address, frame->code, 0, frame->instruction,
						     .entry = frame->flags & WPLAT_PYTHON_ENTRY };
	}
	snapshot->cut = cursor.frame;
}

static void reverse(struct seen_frame *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct seen_frame other = frames[count - 1 - i];

		frames[count - 1 - i] = frames[i];
		frames[i] = other;
	}
}

static bool is_trampoline(struct heap *heap, u64 code)
{
	struct wplat_python_code unused;

	return wplat_python_read_code(&heap->process, &unused, code) == WPLAT_PYTHON_TRAMPOLINE;
}

void snapshot_take(struct snapshot *snapshot, const struct snapshot *earlier, struct codes *codes,
		   u64 thread, bool running)
{
	bool same_calls = true;
	size_t kept = 0;

	snapshot->frames.count = 0;
	heap_refresh(codes->heap);
	read_chain(snapshot, codes->heap, thread, running);
	reverse(snapshot->frames.at, snapshot->frames.count);
	vec_for_each(frame, &snapshot->frames) {
		const struct seen_frame *old = same_calls && kept < earlier->frames.count ?
						       &earlier->frames.at[kept] :
						       NULL;
		bool same = old && old->address == frame->address &&
			    old->code_address == frame->code_address;

		/* Most of a deep stack stands still, and reading its names would be most of the work. */
		if (same && old->instruction == frame->instruction && old->age > 2 &&
		    old->age % RECHECK_AGE)
			frame->code = old->code;
		else
			frame->code = codes_now_at(codes, frame->code_address).id;
		if (!frame->code && is_trampoline(codes->heap, frame->code_address))
			continue;
		if (!frame->code && running)
			break;
		frame->age = same && old->code == frame->code ? old->age + 1 : 1;
		same_calls = frame->age > 1 && old->instruction == frame->instruction;
		snapshot->frames.at[kept++] = *frame;
	}
	snapshot->frames.count = kept;
}
