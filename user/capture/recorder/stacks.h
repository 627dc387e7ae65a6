/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns what a sample holds into a stack in the recording. */
#ifndef WPLAT_CAPTURE_RECORDER_STACKS_H
#define WPLAT_CAPTURE_RECORDER_STACKS_H

#include <wplat/uapi.h>

#include "capture/recorder/plain_walk.h"
#include "capture/recorder/python_frames.h"

struct stacks {
	struct frames frames;
	struct python_frames python;
	bool with_callers;   /* they were asked for, so a lone address is a cut stack */
	user_frame_vec user; /* the user half of the latest stack, innermost first */
	u64_vec unwound;
	u32_vec ids;
};

void stacks_init(struct stacks *stacks, struct writer *writer, bool with_callers,
		 const struct kernel_source *past);
void stacks_deinit(struct stacks *stacks);
/* Ends the file, and goes on with @writer. */
void stacks_rotate(struct stacks *stacks, struct writer *writer);
u32 stacks_intern(struct stacks *stacks, const struct wplat_record_sample *sample,
		  const struct space *space);
/* For the next two, @sample is the one within the record. */
/* For a thread that was read from /proc, whose frame pointer is not known. */
u32 stacks_intern_sleeper(struct stacks *stacks, const struct wplat_record_sample *sample,
			  const struct space *space);
/* Sets *@throttle if the kernel's half shows one. */
u32 stacks_intern_wait(struct stacks *stacks, const struct wplat_record_sample *sample,
		       const struct space *space, u32 *throttle);

#endif
