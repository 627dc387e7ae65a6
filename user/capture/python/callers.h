/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From 3.11 on, one native frame runs many of Python's, and a sample shows only the innermost. Its
 * callers are given only where the snapshots of its thread leave one answer.
 */
#ifndef WPLAT_CAPTURE_PYTHON_CALLERS_H
#define WPLAT_CAPTURE_PYTHON_CALLERS_H

#include "capture/python/snapshot.h"

typedef VEC(struct wplat_python_frame) python_frame_vec;

/* All zeros knows nothing. */
struct callers {
	struct map link_of; /* by a frame's address and code: an index + 1 */
	VEC(struct link) links;
};

struct caller_question {
	u64 code;	  /* of the innermost frame */
	const u64 *words; /* one of which may be that frame's address, the likeliest first */
	size_t nr_words;
	const struct snapshot *after; /* the first since the sample; or NULL */
	u32 outer_loops;	      /* native frames of the loop outside this one */
};

void callers_learn(struct callers *callers, const struct snapshot *snapshot);
/* Appends the rest of one native frame's frames, innermost first. */
void callers_add(const struct callers *callers, const struct caller_question *question,
		 python_frame_vec *frames);
void callers_deinit(struct callers *callers);

#endif
