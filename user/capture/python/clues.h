/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unwinds a sample to find what the evaluation loop's native frames held at that moment. A heap must
 * be read before its process ends, so this cannot wait for the recorder's thread to parse symbols.
 */
#ifndef WPLAT_CAPTURE_PYTHON_CLUES_H
#define WPLAT_CAPTURE_PYTHON_CLUES_H

#include "capture/python/files.h"

/* One native frame of the loop, as a run of words: those in use, other registers, other slots. */
struct loop_clues {
	u32 first;
	u16 nr_live;
	u16 nr_fresh; /* those and the registers */
	u16 count;
	bool dispatches; /* it was neither starting nor returning, as far as is known */
};

struct clues {
	VEC(struct loop_clues) loops;
	u64_vec words;
};

/* All zeros is an empty cache. */
struct clue_finder {
	struct map tables; /* by a file's serial number */
	char *problem;	   /* why an interpreter's code could not be decoded, or NULL */
};

struct clue_request {
	const struct wplat_record_sample *sample; /* with registers */
	const struct space *space;
	const struct mapped_file *file; /* the interpreter's */
	const struct python_interpreter *interpreter;
	u32 max_loops;
};

/* Appends loops, the innermost first. Returns whether those are all that the thread has. */
bool clues_find(struct clue_finder *finder, const struct clue_request *request,
		struct clues *clues);
/* Frees the tables that have not been used since the last call. */
void clue_finder_sweep(struct clue_finder *finder);
void clue_finder_deinit(struct clue_finder *finder);

#endif
