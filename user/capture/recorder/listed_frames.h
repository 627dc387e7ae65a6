/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames for code that a process lists in a file, and mends them if that comes late. */
#ifndef WPLAT_CAPTURE_RECORDER_LISTED_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_LISTED_FRAMES_H

#include "store/writer.h"
#include "symbols/jit/process.h"

/* The frame for one address, for as long as the same code is there. */
struct listed_frame {
	u64 address;
	u64 code; /* a jit_place's id */
	u64 first;
	u64 last;    /* the times of its samples */
	u64 expires; /* the code is looked up again then, or in another generation */
	u64 closes;  /* while it is provisional, later samples get another frame */
	u32 generation;
	u32 frame;
	u32 symbol;
	bool provisional; /* its symbol is its own, and may get another name */
};

/* What has been written for one process. All zeros is nothing. */
struct listed_frames {
	VEC(struct listed_frame) all;
	struct map by_address; /* 1 + the index of the latest */
	struct map symbols;    /* by code */
	u32_vec provisional;   /* indexes */
	u32 settled_generation;
};

void listed_frames_deinit(struct listed_frames *frames);
u32 listed_frames_at(struct listed_frames *frames, const struct jit_process *process,
		     struct writer *writer, u32 dso, u64 address, u64 time);
/* Names what can now be named. If this is the @last chance, it waits for nothing more. */
void listed_frames_settle(struct listed_frames *frames, const struct jit_process *process,
			  struct writer *writer, bool last);

#endif
