/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Removes the files that runtimes write only because we gave them options: the log that Node opens
 * in its working folder, at once, and the maps in /tmp, at the end.
 */
#ifndef WPLAT_CAPTURE_SESSION_RUNTIME_FILES_H
#define WPLAT_CAPTURE_SESSION_RUNTIME_FILES_H

#include "util/base.h"

/* For the descendants of @command. */
struct runtime_files *runtime_files_create(u32 command);
void runtime_files_take(struct runtime_files *files, const byte_vec *batch);
/* Call it when the maps have been read. @files may be NULL. */
void runtime_files_destroy(struct runtime_files *files);

#endif
