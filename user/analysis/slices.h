/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares out each account's exact time among its samples. */
#ifndef WPLAT_ANALYSIS_SLICES_H
#define WPLAT_ANALYSIS_SLICES_H

#include "store/recording.h"

enum slice_kind {
	SLICE_SAMPLED,
	SLICE_UNSAMPLED, /* all of an account that has no sample */
	SLICE_LOST,	 /* what an account's dropped samples stood for */
};

/* A piece of time with all that is known about it. An account's slices add up to its total. */
struct slice {
	enum slice_kind kind;
	const struct account *account;
	struct weight weight;
	u64 time;
	u32 stack;
	u32 parallelism; /* without a sample: the average, rounded */
	u32 cpu;
};

typedef void slice_visitor(const struct slice *slice, void *context);
void slices_for_each(const struct recording *rec, slice_visitor *visit, void *context);

#endif
