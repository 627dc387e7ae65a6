/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides the time that a span spent off its CPU among objects, holders and neighbours. */
#ifndef WPLAT_ANALYSIS_SPANS_WAIT_CAUSES_H
#define WPLAT_ANALYSIS_SPANS_WAIT_CAUSES_H

#include "analysis/spans/cause.h"
#include "analysis/query/span_source.h"

struct span_part {
	u32 cause; /* an index */
	u64 ns;
};

typedef VEC(struct span_part) span_part_vec;

struct wait_causes *wait_causes_create(struct selection *selection, const struct call_sites *sites);
void wait_causes_destroy(struct wait_causes *finder);

/*
 * Adds the span's parts to @parts, and any new cause to @causes, with no times. Its details count
 * @weight times towards those of their causes. Returns how many steps that took.
 */
u64 wait_causes_divide(struct wait_causes *finder, const struct span *span, u32 place, u32 weight,
		       span_cause_vec *causes, span_part_vec *parts);
/* Fills in the details of the causes that were added, and forgets them. */
void wait_causes_describe(struct wait_causes *finder, span_cause_vec *causes);

#endif
