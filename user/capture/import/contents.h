/* SPDX-License-Identifier: GPL-2.0-only */
/* What a perf.data holds, from a first pass over its records. */
#ifndef WPLAT_CAPTURE_IMPORT_CONTENTS_H
#define WPLAT_CAPTURE_IMPORT_CONTENTS_H

#include <wplat/uapi.h>

#include "capture/import/callchains.h"
#include "capture/import/import_request.h"
#include "capture/import/kernel_maps.h"
#include "capture/import/perf_stream.h"

/* Why a sample is in no profile. */
enum omission {
	OMITTED_NOT,
	OMITTED_IDLE,
	OMITTED_RELEASED, /* its thread had ended, and had no id any more */
	OMITTED_NO_THREAD,
	OMITTED_OFF_CPU,
	NR_OMISSIONS
};

struct event_contents {
	u64 nr_samples; /* that are not omitted, as with the next three */
	u64 periods;
	u64 began;	/* for a clock: when the period of its first sample began */
	u64 fields;	/* the PERF_SAMPLE_* bits that had a value in any */
	u32_vec group;	/* the events whose counters its samples read, in that order */
	bool is_member; /* another event's samples read it */
};

struct contents {
	VEC(struct event_contents) events;
	u64 nr_samples;
	u64 nr_omitted[NR_OMISSIONS];
	u64 nr_faults[NR_DECODE_FAULTS];
	u64 nr_records[NR_RECORD_TYPES]; /* type 0 stands for any that is higher */
	u64 nr_simpleperf_records;
	u64 nr_narrow_stacks; /* copied from 32-bit processes */
	enum stream_end end;  /* the worst among its files */
	u64 unread_bytes;

	u64 began; /* both are 0 if it has no timestamps */
	u64 ended;
	bool made_up_late; /* perf described the processes after their samples */
	struct map pids;   /* those with samples */
	char first_program[WPLAT_COMM_LEN];
	bool has_thread_events; /* its index of ids has a counter that belongs to a thread */

	bool has_long_group; /* with more than FORMAT_MAX_GROUP counters */

	u32 trace_type;
	u64 trace_bytes;
	u64 lost_in_rings;  /* records, by the rings' own count */
	u64 lost_by_events; /* the same losses again, as perf read them from the events at its end */
	u64 lost_in_hardware;
	u64 lost_by_filter;

	struct callchains chains;
	struct kernel_source kernel;
};

void contents_init(struct contents *contents, struct perf_file *file, const cursor_vec *parts);
void contents_deinit(struct contents *contents);

enum omission omission_of(const struct perf_file_event *event, const struct perf_record *sample);
/* What a sample stands for, also where perf was told not to record that. */
u64 period_of(const struct perf_event_attr *attr, const struct perf_record *sample);
bool attr_is_clock(const struct perf_event_attr *attr);
/* Whether it counts things that happen now and then, and not the work of a running CPU. */
bool attr_is_occasional(const struct perf_event_attr *attr);
bool attr_is_dummy(const struct perf_event_attr *attr);

static inline bool contents_has_switches(const struct contents *contents)
{
	return contents->nr_records[PERF_RECORD_SWITCH] ||
	       contents->nr_records[PERF_RECORD_SWITCH_CPU_WIDE];
}

#endif
