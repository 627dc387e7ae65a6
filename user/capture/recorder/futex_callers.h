/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells what a futex is part of, from the functions that wait on it. */
#ifndef WPLAT_CAPTURE_RECORDER_FUTEX_CALLERS_H
#define WPLAT_CAPTURE_RECORDER_FUTEX_CALLERS_H

#include "capture/recorder/plain_walk.h"
#include "store/format.h"
#include "symbols/spaces.h"

/* One sleep on a futex, with whatever was captured of the thread. */
struct futex_wait {
	u32 pid;
	const struct space *space;
	u64 address;
	bool shared;
	bool has_owner;		       /* were it a mutex, a live thread would hold it */
	const u64 *regs;	       /* or NULL */
	const user_frame_vec *callers; /* innermost first; or NULL */
};

struct futex_role {
	enum wait_object_kind kind; /* OBJECT_CHILD for a join; OBJECT_FUTEX if it is not known */
	u32 offset;		    /* of the futex within the lock */
};

/* All zeros is an empty cache. */
struct futex_callers {
	struct map by_code;
};

struct futex_role futex_callers_judge(struct futex_callers *callers, const struct futex_wait *wait);
void futex_callers_deinit(struct futex_callers *callers);

#endif
