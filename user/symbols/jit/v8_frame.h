/* SPDX-License-Identifier: GPL-2.0-only */
/* Leaves the frame of an interrupted JavaScript function. */
#ifndef WPLAT_SYMBOLS_JIT_V8_FRAME_H
#define WPLAT_SYMBOLS_JIT_V8_FRAME_H

#include "symbols/expression.h"

/*
 * The word on top of the stack may be the function's return address, or one that an earlier call
 * left in its frame. Only its code, at @start in the live process @pid, tells which. If it has a
 * frame, this moves @machine to its caller's and returns true.
 */
bool v8_frame_unwind(struct machine *machine, u32 pid, u64 start);

#endif
