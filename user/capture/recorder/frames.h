/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames for an address, with their symbols and DSO, each once. */
#ifndef WPLAT_CAPTURE_RECORDER_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_FRAMES_H

#include "capture/recorder/kernel_names.h"
#include "store/writer.h"
#include "symbols/plain_step.h"
#include "symbols/spaces.h"

/* Consecutive ids: a function, then those inlined into it at this address. */
struct frame_run {
	u32 first;
	u32 count;
};

/* What is known of one address, as a value in a map. */
union code_site {
	u64 word;
	struct {
		/* Its run, which is empty until it has been written. */
		u32 first;
		u32 count : 8;
		/* Its struct plain_step. */
		u32 has_step : 1;
		u32 kind : 2;
		u32 fp_slot : PLAIN_SLOT_BITS;
		u32 size : PLAIN_SIZE_BITS;
	};
};

_Static_assert(sizeof(union code_site) == sizeof(u64) && MAX_INLINE_DEPTH < 255,
	       "a site is one word");

struct frames {
	struct writer *writer;
	struct kernel_names kernel;
	bool kernel_hidden;
	struct interner kernel_owners;
	struct map kernel_sites; /* by address */
	struct map kernel_marks; /* by address: 1 + the answer of frames_kernel_class() */
	struct map modules;
	struct jit_frames *jit; /* the recorder's */
	u32 latest_serial;	/* of a file, or 0 */
	struct module *latest_module;
	struct map markers;
	source_place_vec places;
};

void frames_init(struct frames *frames, struct writer *writer, const struct kernel_source *past);
void frames_deinit(struct frames *frames);
/* Address 0 stands for all of a kernel that we were not allowed to sample. */
struct frame_run frames_in_kernel(struct frames *frames, u64 address);
/* Writes nothing. Each address is looked at once, so there can be only one way to @classify. */
u32 frames_kernel_class(struct frames *frames, u64 address, u32 (*classify)(const char *name));
/* @mapping is the one that holds @address, or NULL. */
struct frame_run frames_in_process(struct frames *frames, u32 pid, const struct mapping *mapping,
				   u64 address, u64 time);
/* The sites of a file that is not anonymous, by offset. They last until frames are forgotten. */
struct map *frames_sites(struct frames *frames, u32 pid, const struct mapping *mapping);
/* Only brings the site of @address into the cache. */
void frames_prefetch(const struct frames *frames, const struct space *space, u64 address);
/* For something other than code. @name is a literal. */
struct frame_run frames_marker(struct frames *frames, const char *name);
/* Lets go of the files that nothing has mapped since then. If one returns, it is written anew. */
void frames_forget_unused(struct frames *frames, u64 since);
/* Ends the file, and goes on with @writer. */
void frames_rotate(struct frames *frames, struct writer *writer);

#endif
