/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a copied stack of plain frames, with one look-up for each frame's step and its ids. */
#ifndef WPLAT_CAPTURE_RECORDER_PLAIN_WALK_H
#define WPLAT_CAPTURE_RECORDER_PLAIN_WALK_H

#include <wplat/uapi.h>

#include "capture/recorder/frames.h"

struct user_frame {
	u64 address;	      /* inside its code */
	union code_site site; /* as far as it was known */
};

typedef VEC(struct user_frame) user_frame_vec;

enum plain_walk {
	WALK_WHOLE,
	WALK_CUT,
	WALK_NOT_PLAIN /* it takes unwind_stack(), from the start */
};

/* Sets @found to at most @limit frames, innermost first. @sample has registers, and @limit is not 0. */
enum plain_walk plain_walk(struct frames *frames, const struct wplat_record_sample *sample,
			   const struct space *space, size_t limit, user_frame_vec *found);

#endif
