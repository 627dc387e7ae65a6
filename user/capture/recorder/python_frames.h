/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames of Python's functions, each source file being a DSO. */
#ifndef WPLAT_CAPTURE_RECORDER_PYTHON_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_PYTHON_FRAMES_H

#include "capture/python/stack.h"
#include "store/writer.h"

/* All zeros is an empty set. */
struct python_frames {
	struct map codes; /* by id; unlike the rest, they last from one file to the next */
	u64 code_bytes;
	struct map dsos;      /* by the string of the path */
	struct map symbols;   /* by code */
	struct map by_line;   /* by symbol and line */
	struct map by_offset; /* by a hash of the code and the instruction */
	u32 markers[2];
};

void python_frames_take_code(struct python_frames *frames, struct writer *writer,
			     const struct wplat_record_python_code *record);
/* The id of a frame in the recording. */
u32 python_frames_get(struct python_frames *frames, struct writer *writer,
		      const struct wplat_python_frame *frame);
/* For a new file. */
void python_frames_forget_written(struct python_frames *frames);
void python_frames_deinit(struct python_frames *frames);

#endif
