/* SPDX-License-Identifier: GPL-2.0-only */
/* Where events are declared, each sample of a batch comes right after one of these. */
#ifndef WPLAT_CAPTURE_BASE_SAMPLE_COUNTS_H
#define WPLAT_CAPTURE_BASE_SAMPLE_COUNTS_H

#include "capture/base/batch.h"
#include "store/events.h"

struct sample_counts {
	u32 event;
	u32 nr_counts;
	u64 counts[FORMAT_MAX_GROUP]; /* as for writer_event_sample() */
};

/* A record is a bare header and then this much of it. */
static inline size_t sample_counts_size(const struct sample_counts *counts)
{
	return offsetof(struct sample_counts, counts) + counts->nr_counts * sizeof(u64);
}

static inline void batch_add_counts(byte_vec *batch, const struct sample_counts *counts)
{
	size_t size = sample_counts_size(counts);
	struct wplat_record *record = batch_add(batch, RECORD_COUNTS, 0, sizeof(*record) + size);

	memcpy(record + 1, counts, size);
}

static inline void sample_counts_read(struct sample_counts *counts,
				      const struct wplat_record *record)
{
	memcpy(counts, record + 1, record->size - sizeof(*record));
}

#endif
