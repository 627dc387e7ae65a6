/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples of one declared event: a column for each count, and then those of any samples. */
#ifndef WPLAT_STORE_EVENT_SAMPLES_H
#define WPLAT_STORE_EVENT_SAMPLES_H

#include "store/samples.h"

struct event_samples {
	u32 width; /* the counts of each sample, from 1 to FORMAT_MAX_GROUP */
	VEC(struct sample) samples;
	u64_vec counts;
};

/* Leaves it empty. */
void event_samples_encode(struct event_samples *waiting, byte_vec *body);
void event_samples_deinit(struct event_samples *waiting);

/* As a sample_batch_visitor, with each sample's counts in turn. */
typedef void event_batch_visitor(struct sample *samples, const u64 *counts, size_t count,
				 void *context);
bool event_samples_decode(struct cursor *in, u32 width, event_batch_visitor *visit, void *context);

#endif
