/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each sample of a perf.data a plain call chain, however its callers were recorded. */
#ifndef WPLAT_CAPTURE_IMPORT_CALLCHAINS_H
#define WPLAT_CAPTURE_IMPORT_CALLCHAINS_H

#include "capture/perf/records.h"
#include "util/map.h"

struct deferred_chain {
	u32 id;
	u32 size;
};

/* All zeros is one that has seen nothing. */
struct callchains {
	/* A deferred chain can come long after its samples, so all are gathered first. */
	struct interner cookies;	     /* each with its thread */
	VEC(struct deferred_chain) deferred; /* by cookie */
	struct interner chains;
	size_t lbr_depth; /* of the deepest LBR call stack */
	u64_vec built;
};

static inline bool attr_has_lbr_stacks(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	       attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

/* For every record, before the first is completed. */
void callchains_gather(struct callchains *chains, const struct perf_event_attr *attr,
		       const struct perf_record *record);
/* Replaces the sample's chain with one that lasts until the next call. */
void callchains_complete(struct callchains *chains, const struct perf_event_attr *attr,
			 struct perf_record *sample);
void callchains_deinit(struct callchains *chains);

#endif
