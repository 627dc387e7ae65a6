/* SPDX-License-Identifier: GPL-2.0-only */
/* A folder of segments, which stays within its bounds by losing the oldest. */
#ifndef WPLAT_CAPTURE_RETAIN_SEGMENT_FILES_H
#define WPLAT_CAPTURE_RETAIN_SEGMENT_FILES_H

#include "capture/retain/own_files.h"
#include "capture/retain/retention.h"
#include "store/writer_sink.h"

struct segment_file {
	char *name;
	u64 start_ms; /* how much the folder had recorded before it */
	u64 size;
};

struct segment_files {
	const char *path;
	const struct retention *retention;
	const struct invoker *owner;
	int fd;			 /* the folder, which it holds the lock on */
	struct writer_sink sink; /* appends to the open segment */
	int open_fd;		 /* the last of the list, or -1 */
	int open_failure;	 /* why there is none */
	bool open_has_time;
	VEC(struct segment_file) list;
	u64 recorded_ns; /* by this run and all before it */
	u64 bytes;	 /* in whole blocks */
	u64 peak_bytes;	 /* in this run */
	bool made_room;	 /* segments have gone because the disk was full */
};

/* Makes the folder if need be. Follow it with segment_files_deinit(), whether or not it succeeds. */
struct error *segment_files_init(struct segment_files *segments, const char *path,
				 const struct retention *retention, const struct invoker *owner);
void segment_files_deinit(struct segment_files *segments);

/* If it fails, so does the sink's first write. */
void segment_files_open(struct segment_files *segments);
/* The open segment has @ns more of time, up to a balanced chunk. Returns -1 if syncing fails. */
int segment_files_advance(struct segment_files *segments, u64 ns);
/* A segment with no time is removed. */
void segment_files_close(struct segment_files *segments);
/* What the file system has left for us. */
u64 segment_files_free_bytes(const struct segment_files *segments);
bool segment_files_folder_is_gone(const struct segment_files *segments);

#endif
