/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes which files each process read and wrote, without the uses that add nothing. */
#ifndef WPLAT_CAPTURE_RECORDER_USED_FILES_H
#define WPLAT_CAPTURE_RECORDER_USED_FILES_H

#include "store/writer.h"
#include "util/map.h"

/* All zeros but the writer is an empty one. */
struct used_files {
	struct writer *writer;
	VEC(struct file_use) pending;
	struct map programs;	  /* by pid: what it has read since its latest exec */
	struct map versions;	  /* by path: the number of its latest write */
	struct map unread_writes; /* by path: 1 + the index of a pending write */
	u64 nr_writes;
};

/* Takes file records, and the forks, execs and exits. Ignores records of other kinds. */
void used_files_take(struct used_files *files, const struct wplat_record *record);
/* Hands the writer all that is pending. */
void used_files_flush(struct used_files *files);
void used_files_deinit(struct used_files *files);

#endif
