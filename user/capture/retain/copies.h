/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies that are set aside under FOLDER/saved. Each is a folder of hard links to segments. */
#ifndef WPLAT_CAPTURE_RETAIN_COPIES_H
#define WPLAT_CAPTURE_RETAIN_COPIES_H

#include "capture/retain/segment_files.h"

enum copy_cause {
	COPY_SIGNAL,
	COPY_SPAN,
	COPY_WAIT,
	COPY_PRESSURE,
	NR_COPY_CAUSES
};

/*
 * Sets aside the segments that hold the latest @ns, and removes the copies that are then too many.
 * No segment may be open. @why goes in the copy's file "cause". The caller frees *@path.
 */
struct error *copy_make(const struct segment_files *segments, enum copy_cause cause, u64 ns,
			const char *why, char **path);

#endif
