/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds Python's frames to a batch, in the module's form, where the engine has not: to all that the
 * perf engine gives, and to the sleepers that /proc showed.
 */
#ifndef WPLAT_CAPTURE_PYTHON_READER_H
#define WPLAT_CAPTURE_PYTHON_READER_H

#include "capture/base/engine.h"

struct python_reader;

/* NULL if there would be nothing for it to do. The other functions take that too. */
struct python_reader *python_reader_create(struct engine *engine);
void python_reader_destroy(struct python_reader *reader);
/* For each batch, as soon as it is drained. */
void python_reader_take(struct python_reader *reader, byte_vec *batch);
/* The engine's @interval until the next drain, or less while a Python is young and may soon end. */
u64 python_reader_interval(const struct python_reader *reader, u64 interval);

#endif
