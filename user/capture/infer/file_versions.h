/* SPDX-License-Identifier: GPL-2.0-only */
/* Which versions of which files have a known writer. */
#ifndef WPLAT_CAPTURE_INFER_FILE_VERSIONS_H
#define WPLAT_CAPTURE_INFER_FILE_VERSIONS_H

#include "capture/infer/local_file.h"
#include "util/map.h"

struct path_facts {
	u64 written; /* the latest version that has a known writer, or 0 */
	u32 old; /* if it led to a file from before the recording: 1 + the id of its real path */
};

/* All zeros but the first two is an empty table. It starts afresh when it is full. */
struct file_versions {
	bool all_reads; /* those of files that were not written are wanted too */
	s64 began;	/* the recording, by the file system's clock */
	struct interner paths;
	VEC(struct path_facts) facts;
	struct map writers; /* by version: 1 + the id of the path that it was written under */
};

void file_versions_deinit(struct file_versions *versions);
void file_versions_add_write(struct file_versions *versions, const struct local_file *file);
/* Several processes could have written this version. */
void file_versions_add_dispute(struct file_versions *versions, const struct local_file *file);
bool file_versions_has_writer(const struct file_versions *versions, const struct local_file *file);
bool file_versions_is_disputed(const struct file_versions *versions, const struct local_file *file);
/* Whether any version at this real path has a known writer. */
bool file_versions_was_written(struct file_versions *versions, const char *path);
/* The path under which to record a read of @file, or NULL for none. The caller frees it. */
char *file_versions_name_read(struct file_versions *versions, const struct local_file *file);
/*
 * The same for whatever is at @path. A file from before the recording is looked up only once, until
 * something is known to write it: a build reads the same headers and libraries again and again.
 */
char *file_versions_name_listed(struct file_versions *versions, const char *path);

#endif
