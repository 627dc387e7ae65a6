/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The segments of a folder that record --retain writes, as they were when it was opened, and where
 * each lies on the folder's clock. That clock stands still while nothing is recorded.
 */
#ifndef WPLAT_JOIN_FOLDER_H
#define WPLAT_JOIN_FOLDER_H

#include "store/breaks.h"

enum segment_state {
	SEGMENT_UNREAD, /* but for its first chunk; it is taken to be whole */
	SEGMENT_WHOLE,
	SEGMENT_CUT_SHORT, /* or damaged, after some of its time */
	SEGMENT_USELESS,
};

/* The segments between two gaps. The times are of the machine's clock. */
struct piece {
	u64 began;
	u64 ended;
	u64 shift; /* adding it gives the folder's clock */
	enum break_cause cause;
	bool continues_run; /* of the piece before */
	bool is_last;
	u32 boot; /* counts from 0 */
};

struct segment {
	char *name;
	int fd; /* or -1: only those that may soon be deleted are held open */
	size_t size;
	enum segment_state state;
	struct error *fault; /* what is wrong with it, if it is more than cut short */
	u32 run;	     /* this and the next: ids + 1 in the folder's table, or 0 */
	u32 boot;
	u64 number;
	u64 clock_zero;
	u64 began; /* roughly, while it is unread */
	u64 ended;
	u32 piece;
};

struct folder {
	const char *path;
	int fd;
	struct interner ids;
	VEC(struct segment) all;
	/* These follow from what is known of those. */
	VEC(struct segment *) usable;
	VEC(struct piece) pieces;
	struct recording outline; /* it has only breaks and its two ends */
	bool is_stale;		  /* a segment was not as they assumed */
};

/* Follow it with folder_deinit(), even if it fails. @path must outlive it. */
struct error *folder_init(struct folder *folder, const char *path);
void folder_deinit(struct folder *folder);

/* Lays out the segments. It reads those beside a break, and fails if none has any time. */
struct error *folder_plan(struct folder *folder);

struct loaded_segment {
	byte_vec bytes;
	struct recording rec;
};

/* Returns false if it has no time. Either way it may leave the plan stale. */
bool folder_load(struct folder *folder, struct segment *segment, u32 how,
		 struct loaded_segment *loaded);
void loaded_segment_deinit(struct loaded_segment *loaded);

/* Where it begins on the folder's clock. */
static inline u64 folder_start_of(const struct folder *folder, const struct segment *segment)
{
	return segment->began + folder->pieces.at[segment->piece].shift;
}

/* A scope can be named just before a cut, and have no time. */
static inline bool scope_has_time(const struct scope *scope)
{
	return scope->began || scope->elapsed_ns;
}

#endif
