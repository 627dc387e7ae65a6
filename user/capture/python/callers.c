// SPDX-License-Identifier: GPL-2.0-only
#include "capture/python/callers.h"
#include "capture/python/stack.h"

#define MAX_LINKS (1 << 16)
#define MAX_DEPTH 2048
/* Snapshots that must agree on a caller, and in which a frame must have stood still. */
#define LEAST_WITNESSES 8
#define LEAST_AGE 4

/* Who has been seen to call some code in the frame at some address. */
struct link {
	u64 caller; /* its frame, or 0 if that is native */
	u64 caller_code;
	int instruction;
	u32 witnesses;
	bool varies;
	bool line_varies;
};

/* The frames of one native frame that were there throughout, outermost first. */
struct standing {
	const struct seen_frame *at;
	size_t count;
	const struct seen_frame *next; /* what the last of them was calling afterwards, or NULL */
	bool next_stands;	       /* so it is another native frame's, and these are all */
};

static struct link *link_of(const struct callers *callers, u64 frame, u64 code)
{
	u64 index = map_get(&callers->link_of, wplat_python_mix(code, frame));

	return index ? &callers->links.at[index - 1] : NULL;
}

void callers_learn(struct callers *callers, const struct snapshot *snapshot)
{
	if (callers->links.count >= MAX_LINKS)
		callers_deinit(callers);
	vec_for_each(frame, &snapshot->frames) {
		struct link seen = {}, *link = link_of(callers, frame->address, frame->code);

		if (!frame->entry && frame == snapshot->frames.at)
			continue;
		if (!frame->entry)
			seen = (struct link){ frame[-1].address, frame[-1].code,
					      .instruction = frame[-1].instruction };
		if (!link) {
			link = vec_push(&callers->links);
			*link = seen;
			map_set(&callers->link_of, wplat_python_mix(frame->code, frame->address),
				callers->links.count);
		}
		link->witnesses++;
		link->varies |=
			link->caller != seen.caller || link->caller_code != seen.caller_code;
		link->line_varies |= link->instruction != seen.instruction;
	}
}

void callers_deinit(struct callers *callers)
{
	map_deinit(&callers->link_of);
	vec_deinit(&callers->links);
}

/* A function that comes and goes can be in a few snapshots in a row by chance. */
static bool stands(const struct callers *callers, const struct seen_frame *frame)
{
	const struct link *link = link_of(callers, frame->address, frame->code);

	return link && frame->age >= LEAST_AGE && frame->age * 2ULL > link->witnesses;
}

static struct standing find_standing(const struct callers *callers,
				     const struct caller_question *question)
{
	struct standing standing = {};
	u32 loops = 0;

	if (!question->after || question->after->cut)
		return standing;
	vec_for_each(frame, &question->after->frames) {
		loops += frame->entry;
		if (!stands(callers, frame) || loops > question->outer_loops + 1) {
			standing.next = frame;
			standing.next_stands = stands(callers, frame);
			break;
		}
		if (loops == question->outer_loops + 1 && !standing.count++)
			standing.at = frame;
	}
	return standing;
}

static void add_caller(python_frame_vec *frames, u64 code, int instruction, bool has_line)
{
	*vec_push(frames) =
		(struct wplat_python_frame){ .code = code,
					     .instruction = instruction,
					     .flags = has_line ? 0 : PYTHON_FRAME_NO_LINE };
}

/* A frame's line is known if what it calls has stood still too. */
static void add_standing(python_frame_vec *frames, const struct standing *standing, size_t count)
{
	while (count--)
		add_caller(frames, standing->at[count].code, standing->at[count].instruction,
			   count + 1 < standing->count);
}

/* Where a frame's callee lies depends only on that frame. */
static bool is_called_by_last(const struct standing *standing, u64 frame)
{
	return standing->count && standing->next && !standing->next->entry &&
	       standing->next->address == frame;
}

static u64 find_frame(const struct callers *callers, const struct caller_question *question,
		      const struct standing *standing)
{
	for (size_t i = 0; i < question->nr_words; i++)
		if (link_of(callers, question->words[i], question->code))
			return question->words[i];
	for (size_t i = 0; i < question->nr_words; i++)
		if (is_called_by_last(standing, question->words[i]))
			return question->words[i];
	if (standing->count && standing->next_stands &&
	    standing->at[standing->count - 1].code == question->code)
		return standing->at[standing->count - 1].address;
	return 0;
}

/* How many of the standing frames come before this one, or before any that it may be. */
static size_t count_outside(const struct standing *standing, u64 frame, u64 code)
{
	size_t count = 0;

	while (count < standing->count && standing->at[count].address != frame &&
	       (frame || standing->at[count].code != code))
		count++;
	return count;
}

void callers_add(const struct callers *callers, const struct caller_question *question,
		 python_frame_vec *frames)
{
	struct standing standing = find_standing(callers, question);
	u64 frame = find_frame(callers, question, &standing), code = question->code;
	size_t outside = 0;

	for (int depth = 0; depth < MAX_DEPTH; depth++) {
		const struct link *link = link_of(callers, frame, code);

		outside = count_outside(&standing, frame, code);
		if (frame && outside < standing.count && standing.at[outside].code == code) {
			add_standing(frames, &standing, outside);
			return;
		}
		if (link && !link->varies && link->witnesses >= LEAST_WITNESSES) {
			if (!link->caller)
				return;
			add_caller(frames, link->caller_code, link->instruction,
				   !link->line_varies);
			frame = link->caller;
			code = link->caller_code;
		} else if (outside == standing.count && is_called_by_last(&standing, frame)) {
			add_standing(frames, &standing, outside);
			return;
		} else {
			break;
		}
	}
	*vec_push(frames) = (struct wplat_python_frame){ .flags = PYTHON_FRAME_GAP };
	add_standing(frames, &standing, outside);
}
