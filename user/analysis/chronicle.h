/* SPDX-License-Identifier: GPL-2.0-only */
/* The selected slices in time order. */
#ifndef WPLAT_ANALYSIS_CHRONICLE_H
#define WPLAT_ANALYSIS_CHRONICLE_H

#include "analysis/metric.h"
#include "analysis/selection.h"

struct chronicle_entry {
	u64 time; /* without a sample: when its account was opened */
	u64 ns;
	u32 account; /* an index into the recording's */
	u32 cpu;
	u32 stack;
	u32 stand_in; /* the id of a name, for an entry with no stack */
};

struct chronicle {
	struct names *names;
	enum metric metric;
	VEC(struct chronicle_entry) entries;
};

void chronicle_init(struct chronicle *chronicle, struct selection *selection, enum metric metric);
void chronicle_deinit(struct chronicle *chronicle);

#endif
