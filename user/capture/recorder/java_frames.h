/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames for a JVM's generated code, from what its memory says. */
#ifndef WPLAT_CAPTURE_RECORDER_JAVA_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_JAVA_FRAMES_H

#include "capture/recorder/frames.h"
#include "symbols/expression.h"

struct java_frames;

/* NULL unless the process is a HotSpot JVM whose memory can be read. */
struct java_frames *java_frames_create(u32 pid, const struct space *space);
void java_frames_destroy(struct java_frames *java);
/* For a new file. */
void java_frames_forget_written(struct java_frames *java);
/* Only a walk of a copied stack, by these two, tells what the interpreter was running. */
void java_frames_begin_walk(struct java_frames *java);
/* As an unwind_helper's. */
bool java_frames_step(struct java_frames *java, struct machine *machine, bool exact, u64 time);
/* Call it for the frames of a stack from the outermost in. The run is empty if it cannot tell. */
struct frame_run java_frames_at(struct java_frames *java, struct writer *writer, u32 dso,
				u64 address, u64 time);

#endif
