// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/batch.h"
#include "capture/base/throttles.h"
#include "capture/recorder/jit_frames.h"
#include "capture/recorder/stacks.h"
#include "symbols/unwind.h"

/* This leaves room for the kernel's half and the markers. */
#define MAX_USER_FRAMES (FORMAT_MAX_DEPTH - WPLAT_MAX_FRAMES - 2)
#define INSIDE_SWITCH (~0U)
#define MAX_FRAME_GUESSES 16

static const char cut[] = "[cut]";

void stacks_init(struct stacks *stacks, struct writer *writer, bool with_callers,
		 const struct kernel_source *past)
{
	*stacks = (struct stacks){ .with_callers = with_callers };
	frames_init(&stacks->frames, writer, past);
}

void stacks_deinit(struct stacks *stacks)
{
	frames_deinit(&stacks->frames);
	vec_deinit(&stacks->user);
	vec_deinit(&stacks->unwound);
	vec_deinit(&stacks->ids);
	python_frames_deinit(&stacks->python);
}

void stacks_rotate(struct stacks *stacks, struct writer *writer)
{
	frames_rotate(&stacks->frames, writer);
	python_frames_forget_written(&stacks->python);
}

static inline void add_run(struct stacks *stacks, struct frame_run run)
{
	u32 *ids = vec_extend(&stacks->ids, run.count);

	for (u32 i = 0; i < run.count; i++)
		ids[i] = run.first + i;
}

static bool unwind_copy(struct stacks *stacks, const struct wplat_record_sample *sample,
			const u64 *regs, const struct space *space)
{
	struct unwind_helper *helper =
		jit_frames_begin_walk(stacks->frames.jit, sample->pid, sample->header.time);
	enum plain_walk walk = ARCH_REG_LINK ? WALK_NOT_PLAIN :
					       plain_walk(&stacks->frames, sample, space,
							  MAX_USER_FRAMES, &stacks->user);
	bool whole;

	if (walk != WALK_NOT_PLAIN)
		return walk == WALK_WHOLE;
	stacks->unwound.count = stacks->user.count = 0;
	whole = unwind_stack(sample->pid, space, regs, sample->nr_user, regs + ARCH_NR_REGS,
			     sample->stack_bytes, MAX_USER_FRAMES, helper, &stacks->unwound);
	vec_for_each(address, &stacks->unwound)
		*vec_push(&stacks->user) = (struct user_frame){ .address = *address };
	return whole;
}

/* Returns whether the walk was whole. A return address is just past its call. */
static inline bool find_user_addresses(struct stacks *stacks,
				       const struct wplat_record_sample *sample, const u64 *user,
				       const struct space *space)
{
	if (sample->nr_regs == ARCH_NR_REGS)
		return unwind_copy(stacks, sample, user + sample->nr_user, space);
	stacks->user.count = 0;
	/* Without frame pointers the chain runs on into data. */
	for (u32 i = 0; i < sample->nr_user; i++) {
		if (i && !space_find(space, user[i] - 1))
			return false;
		*vec_push(&stacks->user) = (struct user_frame){ .address = user[i] - !!i };
	}
	return !(sample->header.flags & WPLAT_SAMPLE_USER_CUT) &&
	       !(stacks->with_callers && sample->nr_user == 1);
}

/* *@mapping is NULL or one of the space's, which is tried first. */
static inline void add_native(struct stacks *stacks, const struct wplat_record_sample *sample,
			      const struct space *space, const struct mapping **mapping,
			      const struct user_frame *frame)
{
	struct frame_run run = { frame->site.first, frame->site.count };

	if (!run.count) {
		*mapping = space_find_near(space, frame->address, *mapping);
		run = frames_in_process(&stacks->frames, sample->pid, *mapping, frame->address,
					sample->header.time);
	}
	add_run(stacks, run);
}

static void add_all_native(struct stacks *stacks, const struct wplat_record_sample *sample,
			   const struct space *space)
{
	const struct user_frame *innermost = stacks->user.at;
	const struct mapping *mapping = NULL;

	for (size_t left = stacks->user.count; left;) {
		u32 *ids = vec_reserve(&stacks->ids, left) + stacks->ids.count;

		/* Nearly all are known, and have nothing inlined. */
		while (left && innermost[left - 1].site.count == 1)
			*ids++ = innermost[--left].site.first;
		stacks->ids.count = ids - stacks->ids.at;
		if (left)
			add_native(stacks, sample, space, &mapping, &innermost[--left]);
	}
}

static bool is_python_loop(const struct mapping *mapping, u32 pid, u64 address)
{
	const struct binary *binary = mapping ? mapping_binary(mapping, pid) : NULL;

	return binary && binary->python_loop.count &&
	       python_loop_holds(&binary->python_loop,
				 binary_address(binary, mapping_offset(mapping, address)));
}

/* Adds the outermost of the @left frames, and those that its native frame runs. Returns the rest. */
static u32 add_python_run(struct stacks *stacks, const struct wplat_python_frame *frames, u32 left)
{
	do {
		if (!(frames[--left].flags & PYTHON_FRAME_NONE))
			*vec_push(&stacks->ids) = python_frames_get(
				&stacks->python, stacks->frames.writer, &frames[left]);
	} while (left && !(frames[left - 1].flags & WPLAT_PYTHON_ENTRY));
	return left;
}

/*
 * Each run of Python's frames takes the place of one native frame of the evaluation loop. The
 * innermost loop may have no run yet, so they are paired from the outside if both stacks are whole.
 * Runs that are left over go outside the native frames.
 */
static void add_interleaved(struct stacks *stacks, const struct wplat_record_sample *sample,
			    const struct space *space, const struct wplat_python_stack *python,
			    bool whole)
{
	const struct wplat_python_frame *frames = (const void *)(python + 1);
	bool python_cut = python->flags & WPLAT_PYTHON_CUT;
	const struct mapping *mapping = NULL;
	u32 left = python->nr_frames, runs = 1, loops = 0;

	for (u32 i = 0; i + 1 < left; i++)
		runs += !!(frames[i].flags & WPLAT_PYTHON_ENTRY);
	vec_for_each(frame, &stacks->user) {
		mapping = space_find_near(space, frame->address, mapping);
		loops += is_python_loop(mapping, sample->pid, frame->address);
	}
	if (whole && python_cut && stacks->with_callers)
		add_run(stacks, frames_marker(&stacks->frames, cut));
	for (; runs > loops; runs--)
		left = add_python_run(stacks, frames, left);
	for (size_t i = stacks->user.count; i--;) {
		u64 address = stacks->user.at[i].address;
		u32 before = stacks->ids.count;

		mapping = space_find_near(space, address, mapping);
		if (left && is_python_loop(mapping, sample->pid, address) &&
		    (loops-- == runs || (whole && !python_cut))) {
			left = add_python_run(stacks, frames, left);
			runs--;
		}
		if (stacks->ids.count == before)
			add_native(stacks, sample, space, &mapping, &stacks->user.at[i]);
	}
}

static void add_user_half(struct stacks *stacks, const struct wplat_record_sample *sample,
			  const u64 *user, const struct space *space,
			  const struct wplat_python_stack *python)
{
	bool whole = find_user_addresses(stacks, sample, user, space);
	u32_vec *ids = &stacks->ids;

	if (!whole)
		add_run(stacks, frames_marker(&stacks->frames, cut));
	if (python)
		add_interleaved(stacks, sample, space, python, whole);
	else
		add_all_native(stacks, sample, space);
	if (ids->count <= MAX_USER_FRAMES + 1)
		return;
	memmove(ids->at + 1, ids->at + ids->count - MAX_USER_FRAMES, MAX_USER_FRAMES * sizeof(u32));
	ids->at[0] = frames_marker(&stacks->frames, cut).first;
	ids->count = MAX_USER_FRAMES + 1;
}

/* Frames are made outermost first, which is the order that the format codes most briefly. */
static u32 intern(struct stacks *stacks, const struct wplat_record_sample *sample,
		  const struct space *space, size_t skipped,
		  const struct wplat_python_stack *python)
{
	const u64 *kernel = sample_addresses(sample);
	u32_vec *ids = &stacks->ids;

	ids->count = 0;
	add_user_half(stacks, sample, kernel + sample->nr_kernel, space, python);
	if (sample->header.flags & WPLAT_SAMPLE_KERNEL_CUT)
		add_run(stacks, frames_marker(&stacks->frames, cut));
	for (size_t i = sample->nr_kernel; i-- > skipped;) {
		struct frame_run run = frames_in_kernel(&stacks->frames, kernel[i] - !!i);

		/* A kernel without names is one frame. */
		if (!stacks->frames.kernel_hidden || i == skipped)
			add_run(stacks, run);
	}
	return writer_stack(stacks->frames.writer, ids->at, ids->count);
}

/* Without -g, most samples are one address in a program. */
static u32 intern_lone(struct stacks *stacks, const struct wplat_record_sample *sample,
		       const struct space *space)
{
	u64 address = *sample_addresses(sample);
	struct frame_run run =
		frames_in_process(&stacks->frames, sample->pid, space_find(space, address), address,
				  sample->header.time);

	if (run.count == 1)
		return writer_stack(stacks->frames.writer, &run.first, 1);
	stacks->ids.count = 0;
	add_run(stacks, run);
	return writer_stack(stacks->frames.writer, stacks->ids.at, stacks->ids.count);
}

u32 stacks_intern(struct stacks *stacks, const struct wplat_record_sample *sample,
		  const struct space *space)
{
	if (!stacks->with_callers && sample->nr_user == 1 && !sample->nr_kernel &&
	    !sample->nr_regs && !sample->header.flags)
		return intern_lone(stacks, sample, space);
	return intern(stacks, sample, space, 0, record_python_stack(&sample->header, sample));
}

/* A frame record is the caller's frame pointer, and then a return address. */
static bool may_be_frame_record(const u64 *words, u64 address, const struct space *space)
{
	return (!words[0] || words[0] > address) &&
	       space_find(space, arch_return_address(words[1]) - 1);
}

/* If the walk needs the frame pointer, the first guess that lets it reach the end is taken. */
u32 stacks_intern_sleeper(struct stacks *stacks, const struct wplat_record_sample *sample,
			  const struct space *space)
{
	size_t size = sizeof(*sample) + ARCH_NR_REGS * sizeof(u64) + sample->stack_bytes;
	auto_free struct wplat_record_sample *copy = memcpy(xcalloc_array(size, 1), sample, size);
	u64 *regs = (u64 *)(copy + 1);
	const u64 *words = regs + ARCH_NR_REGS;
	bool whole = find_user_addresses(stacks, copy, regs, space);

	for (size_t i = 0, guesses = 0;
	     !whole && guesses < MAX_FRAME_GUESSES && i + 1 < sample->stack_bytes / sizeof(u64);
	     i++) {
		regs[ARCH_REG_FP] = regs[ARCH_REG_SP] + i * sizeof(u64);
		if (!may_be_frame_record(words + i, regs[ARCH_REG_FP], space))
			continue;
		whole = find_user_addresses(stacks, copy, regs, space);
		guesses++;
	}
	return intern(stacks, whole ? copy : sample, space, 0,
		      record_python_stack(
			      &container_of(sample, const struct record_sleeper, sample)->header,
			      sample));
}

/* INSIDE_SWITCH, or the number of a throttle, or 0. */
static u32 classify(const char *name)
{
	if (strstr(name, "irq_work") || !strcmp(name, "__schedule") ||
	    !strcmp(name, "schedule_tail"))
		return INSIDE_SWITCH;
	return throttle_find(name);
}

/* The module reads it from an interrupt inside the scheduler. Those frames are left out. */
u32 stacks_intern_wait(struct stacks *stacks, const struct wplat_record_sample *sample,
		       const struct space *space, u32 *throttle)
{
	const u64 *kernel = sample_addresses(sample);
	size_t skipped = 0;

	for (size_t i = 0; i + 1 < sample->nr_kernel; i++) {
		u32 class = frames_kernel_class(&stacks->frames, kernel[i] - 1, classify);

		if (class == INSIDE_SWITCH)
			skipped = i + 1;
		else if (class)
			*throttle = class;
	}
	return intern(stacks, sample, space, skipped,
		      record_python_stack(
			      &container_of(sample, const struct wplat_record_wait, sample)->header,
			      sample));
}
