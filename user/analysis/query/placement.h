/* SPDX-License-Identifier: GPL-2.0-only */
/* When time on a CPU happened. A recording has its exact amount, and only samples of its place. */
#ifndef WPLAT_ANALYSIS_QUERY_PLACEMENT_H
#define WPLAT_ANALYSIS_QUERY_PLACEMENT_H

#include "analysis/query/selection.h"

/* The selected stretch, cut into buckets. */
struct grid {
	u64 width; /* for all scopes, whose buckets are then numbered from the recording's start */
	u64 *widths; /* or else by place, and they are numbered from the start of each stretch */
};

/*
 * A scope's time falls into cells: 0 is before the stretch, the last is after it, and those between
 * are its buckets. A part's ->bucket is its cell. If ->reach is not 0, it lies somewhere in so many
 * more.
 */
struct cells {
	u64 from;
	u64 to;
	u64 origin;
	u64 width;
	u32 first_bucket;
	u32 count;
};

/* With no @grid, the stretch is one bucket. */
struct cells cells_of_scope(const struct selection *selection, u32 place, const struct grid *grid);
/* When a cell other than the first begins. */
u64 cells_start(const struct cells *cells, u32 cell);

/* It may change the part's bucket and its weight. */
typedef void part_visitor(struct weighted_sample *part, void *context);
/* Gives each part of each sample, before any filter. A sample is counted where it was taken. */
void placement_for_each_part(struct selection *selection, const struct grid *grid,
			     part_visitor *visit, void *context);

#endif
