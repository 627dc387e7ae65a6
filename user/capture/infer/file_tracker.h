/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what each process read and wrote, from the files that it names and their times. */
#ifndef WPLAT_CAPTURE_INFER_FILE_TRACKER_H
#define WPLAT_CAPTURE_INFER_FILE_TRACKER_H

#include "capture/base/batch.h"
#include "capture/infer/file_versions.h"
#include "capture/infer/words.h"

/* It is told of events in the order of their times, and soon after them. */
struct file_tracker {
	struct file_versions versions;
	struct map processes; /* by pid */
	size_t nr_bytes;      /* of the paths that they hold */
	s64 lag;	      /* how much too early a file's times can be */
	byte_vec batch;	      /* the records that it has made, for the caller to take */
};

void file_tracker_init(struct file_tracker *tracker, bool all_reads);
void file_tracker_deinit(struct file_tracker *tracker);
void file_tracker_fork(struct file_tracker *tracker, u32 pid, u32 parent);
void file_tracker_exec(struct file_tracker *tracker, u32 pid, const word_list *words,
		       struct launch launch);
void file_tracker_map(struct file_tracker *tracker, u64 time, u32 pid, const char *path);
/* Makes the records of all that the process used. */
void file_tracker_exit(struct file_tracker *tracker, u64 time, u32 pid);
/* The same for all that are still running. */
void file_tracker_finish(struct file_tracker *tracker, u64 time);

#endif
