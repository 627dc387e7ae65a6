/* SPDX-License-Identifier: GPL-2.0-only */
/* The selected samples in time order. */
#ifndef WPLAT_ANALYSIS_PROFILE_SORTED_SAMPLES_H
#define WPLAT_ANALYSIS_PROFILE_SORTED_SAMPLES_H

#include "analysis/query/query.h"

#define NO_ACCOUNT (~0U)

struct sorted_sample {
	u64 time; /* without a sample: when its account was opened */
	u64 cost;
	u32 account; /* an index into the recording's, or NO_ACCOUNT */
	u32 cpu;
	u32 stack;
	u32 stand_in; /* the id of a name, for an entry with no stack */
};

struct sorted_samples {
	struct selection *selection;
	enum metric metric;
	VEC(struct sorted_sample) entries;
};

void sorted_samples_init(struct sorted_samples *sorted, struct selection *selection,
			 enum metric metric);
void sorted_samples_deinit(struct sorted_samples *sorted);

#endif
