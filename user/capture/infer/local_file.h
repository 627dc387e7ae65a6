/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks at files that a recorded program names. It never asks a file server. */
#ifndef WPLAT_CAPTURE_INFER_LOCAL_FILE_H
#define WPLAT_CAPTURE_INFER_LOCAL_FILE_H

#include "util/base.h"

#define LOCAL_FILE_MAX_TEXT (4 << 20)
#define USER_UNKNOWN (~0U)

/* Its times are on the clock of file_clock.h. */
struct local_file {
	char *path;  /* absolute, and through no link */
	u64 version; /* never 0. A write changes it; a new name does not. */
	s64 modified;
	s64 changed;
	s64 born; /* 0 if the file system does not say */
};

/* Returns false, and leaves all zeros, unless there is a regular file at this absolute path. */
bool local_file_init(struct local_file *file, const char *path);
void local_file_deinit(struct local_file *file);
/*
 * The text that a process of @user would have found at a recording's @time, or with 0 now. NULL if
 * it has changed since. Root reads only that user's own files, so that nobody can have a private
 * one copied into a recording. The caller frees it.
 */
char *local_file_read(const char *path, u32 user, u64 time);
bool local_folder_exists(const char *path);
bool path_is_on_server(const char *path);
/* Keeps any "..", which may follow a link. NULL if it takes a folder and that is NULL. */
char *path_join(const char *folder, const char *path);

#endif
