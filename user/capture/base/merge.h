/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes records from many rings in time order. */
#ifndef WPLAT_CAPTURE_BASE_MERGE_H
#define WPLAT_CAPTURE_BASE_MERGE_H

#include "util/base.h"

struct source {
	/* Gives the time of the oldest unread record, or returns false. */
	bool (*peek)(struct source *source, u64 *time);
	/* Deals with that record. */
	void (*take)(struct source *source, void *context);
};

struct merge {
	VEC(struct source *) sources;
	VEC(struct merge_entry {
		u64 time;
		struct source *source;
	})
	heap;
};

/*
 * Takes every record up to @horizon. If that is a time already past, whatever caused such a record
 * is in its ring by now, so effects never come before their causes.
 */
void merge_drain(struct merge *merge, u64 horizon, void *context);
void merge_deinit(struct merge *merge);

#endif
