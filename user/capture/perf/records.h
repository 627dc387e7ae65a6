/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes perf's records apart, whether they come from a ring or from a file. */
#ifndef WPLAT_CAPTURE_PERF_RECORDS_H
#define WPLAT_CAPTURE_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "util/cursor.h"

#define PERF_NO_CPU (~0U)
#define PERF_NO_TASK (~0U) /* what the kernel reports for a task that has been released */

struct perf_record {
	const struct perf_event_header *header;
	const struct perf_event_attr *attr;
	struct cursor body; /* after the header, and for any but a sample, before the ids */
	u64 time;
	u32 pid; /* of the task that was running */
	u32 tid;
	u32 cpu;
	/* Samples only. What was not recorded is empty. */
	u32 event; /* its id in the recording, which the caller fills in */
	u64 ip;
	u64 period;
	u64 addr;
	u64 weight; /* a union perf_sample_weight, if the event has PERF_SAMPLE_WEIGHT_STRUCT */
	u64 data_src;
	u64 phys_addr;
	u64 cgroup_id;
	struct cursor counts; /* for perf_counts_next() */
	struct cursor callchain;
	struct cursor raw;
	struct cursor branches;	 /* each a struct perf_branch_entry, the latest first */
	struct cursor user_regs; /* of a 64-bit process, one for each bit of regs_mask */
	u64 regs_mask;
	struct cursor user_stack;
};

/* One counter of those that a sample read. */
struct perf_count {
	u64 value; /* since it was opened */
	u64 id;
};

/* Takes the next one from a copy of a sample's ->counts. Returns false after the last. */
bool perf_counts_next(struct cursor *counts, const struct perf_event_attr *attr,
		      struct perf_count *count);
/* Returns false if the record is too short for what @attr says it holds. */
bool perf_record_parse(struct perf_record *record, const struct perf_event_attr *attr,
		       const struct perf_event_header *header);
/* Which event of several it belongs to, or 0. They all keep their id in the same place. */
u64 perf_record_id(const struct perf_event_attr *attr, const struct perf_event_header *header);

#endif
