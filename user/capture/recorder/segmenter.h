/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells a recorder when to end one file and where the next goes. All but ->begin is called on the
 * recorder's thread. The writers stay the segmenter's.
 */
#ifndef WPLAT_CAPTURE_RECORDER_SEGMENTER_H
#define WPLAT_CAPTURE_RECORDER_SEGMENTER_H

#include "store/writer.h"

struct segmenter {
	u64 checkpoint_interval;
	/* Returns the first file's writer. */
	struct writer *(*begin)(struct segmenter *segmenter, const char *engine);
	/* Sees each scope with its name, each wait with its thread's, and each span. */
	void (*observe)(struct segmenter *segmenter, const struct wplat_record *record,
			const char *name);
	/* Whether the file is to end with the checkpoint at @time. */
	bool (*is_due)(struct segmenter *segmenter, u64 time);
	/* Takes over the commit's @failure. Returns an error only if the recording must stop. */
	struct error *(*committed)(struct segmenter *segmenter, u64 time, bool ends_file,
				   struct error *failure);
	/* After a file has ended. The writer before stays valid until the next commit. */
	struct writer *(*next)(struct segmenter *segmenter, u64 time);
};

#endif
