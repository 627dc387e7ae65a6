/* SPDX-License-Identifier: GPL-2.0-only */
/* Every span that a filter takes, in the order in which they began. */
#ifndef WPLAT_ANALYSIS_SPANS_LISTING_H
#define WPLAT_ANALYSIS_SPANS_LISTING_H

#include "analysis/query/span_source.h"

/* Partial spans and examples come too, unless the filter asks for the slowest. */
void span_listing_for_each(struct selection *selection, placed_span_visitor *visit, void *context);

struct listed_span {
	struct span span;
	const struct account *account;
	u32 place;
};

typedef VEC(struct listed_span) listed_span_vec;

/*
 * For drawing: the longest @most that reach into the stretch, by scope, thread, name and start.
 * Returns how many more there are, with those that were only counted.
 */
u64 span_listing_find_longest(struct selection *selection, u64 most, listed_span_vec *spans);

#endif
