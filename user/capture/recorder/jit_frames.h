/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the frames for generated code, which a runtime may name only after it has run. */
#ifndef WPLAT_CAPTURE_RECORDER_JIT_FRAMES_H
#define WPLAT_CAPTURE_RECORDER_JIT_FRAMES_H

#include "capture/base/batch.h"
#include "capture/recorder/frames.h"

struct unwind_helper;

/* With @ask_jvms it reads their memory, or else asks them for maps. @past is the recorder's. */
struct jit_frames *jit_frames_create(struct writer *writer, const struct spaces *spaces,
				     bool ask_jvms, const struct kernel_source *past);
void jit_frames_destroy(struct jit_frames *frames);
/* Takes what any record tells of generated code, before the spaces have changed. */
void jit_frames_take(struct jit_frames *frames, const struct wplat_record *record);
/* What helps to walk a stack of that process, or NULL. */
struct unwind_helper *jit_frames_begin_walk(struct jit_frames *frames, u32 pid, u64 time);
struct frame_run jit_frames_at(struct jit_frames *frames, u32 pid, u64 address, u64 time);
/* Finishes the file, and goes on with @writer. */
void jit_frames_rotate(struct jit_frames *frames, struct writer *writer);

#endif
