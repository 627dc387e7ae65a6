/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames for generated code, which a runtime may name only after it has run. */
#ifndef WPLAT_CAPTURE_RECORDER_JIT_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_JIT_FRAMES_H

#include "capture/recorder/frames.h"

/* @live: the processes are on this machine, now. */
struct jit_frames *jit_frames_create(struct writer *writer, bool live);
void jit_frames_destroy(struct jit_frames *frames);
struct frame_run jit_frames_at(struct jit_frames *frames, u32 pid, u64 address, u64 time);
/* Both name the code that was listed late: that of one program, or of all. */
void jit_frames_end_program(struct jit_frames *frames, u32 pid);
void jit_frames_finish(struct jit_frames *frames);
/* Finishes the file, and goes on with @writer. */
void jit_frames_rotate(struct jit_frames *frames, struct writer *writer);

#endif
