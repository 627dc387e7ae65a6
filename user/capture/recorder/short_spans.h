/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the spans of one kind that are under --span-over, and picks some as examples. */
#ifndef WPLAT_CAPTURE_RECORDER_SHORT_SPANS_H
#define WPLAT_CAPTURE_RECORDER_SHORT_SPANS_H

#include "store/spans.h"

typedef VEC(struct span) span_vec;

/* All zeros is an empty one. */
struct short_spans {
	VEC(struct span_count) counts; /* with the sum of the lengths in the place of the mean */
	struct map places;	       /* of those, + 1, by scope and length */
	span_vec candidates;
	u64 nr_in_interval;
	u64 nr_in_all;
	u64 busy_ns; /* the length of the intervals that had any */
	unsigned short random[3];
};

void short_spans_add(struct short_spans *shorts, const struct span *span);
/* Writes the counts of the interval, and adds its examples to @examples. */
void short_spans_flush(struct short_spans *shorts, struct writer *writer, u64 from, u64 until,
		       span_vec *examples);
void short_spans_deinit(struct short_spans *shorts);

#endif
