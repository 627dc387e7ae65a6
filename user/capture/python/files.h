/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the interpreters among the mapped files. It is for the thread that drains the rings. */
#ifndef WPLAT_CAPTURE_PYTHON_FILES_H
#define WPLAT_CAPTURE_PYTHON_FILES_H

#include "capture/base/batch.h"
#include "symbols/python/interpreter.h"

/* All zeros is an empty set. */
struct python_files {
	struct map by_serial;
};

/* Opens the file itself, and never one on a server. Returns -1 if it cannot. */
int python_files_open(u32 pid, const struct mapping *mapping);
/*
 * NULL unless the file holds an interpreter that is supported. Each file is read once, and then a
 * note on any other interpreter is added to @batch.
 */
const struct python_interpreter *python_files_get(struct python_files *files, u32 pid,
						  const struct mapping *mapping, byte_vec *batch);
void python_files_deinit(struct python_files *files);

#endif
