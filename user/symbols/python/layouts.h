/* SPDX-License-Identifier: GPL-2.0-only */
/* Where each version of CPython keeps the fields that are read, on a 64-bit machine. */
#ifndef WPLAT_SYMBOLS_PYTHON_LAYOUTS_H
#define WPLAT_SYMBOLS_PYTHON_LAYOUTS_H

#include <wplat/python.h>

#include "util/cursor.h"

#define PYTHON_OLDEST 9
#define PYTHON_NEWEST 15
#define PYTHON_FIRST_DESCRIBED 13 /* from here on, _PyRuntime starts with _Py_DebugOffsets */
#define PYTHON_DESCRIPTION_BYTES 1024

/* Up to 3.10 a code object points to its bytecode, which is a bytes object. */
#define PYTHON_CODE_BYTES 48
/* From 3.11 to 3.13: an int that is negative unless the frame waits for a call in its own loop. */
#define PYTHON_FRAME_STACK_TOP 64

/* For 3.@minor, without the addresses and without what it describes itself. NULL if unknown. */
const struct wplat_python *python_layout(unsigned int minor);
/* Whether @runtime, the start of _PyRuntime, says that this build has no GIL. */
bool python_layout_is_free_threaded(struct cursor runtime);
/* Adds what @runtime says. Returns false if that is no description, or contradicts the rest. */
bool python_layout_complete(struct wplat_python *layout, struct cursor runtime);

#endif
