/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts events in a target, with perf_event_open(), whichever engine keeps the ledger. */
#ifndef WPLAT_CAPTURE_SESSION_COUNTERS_H
#define WPLAT_CAPTURE_SESSION_COUNTERS_H

#include "capture/session/counter_sites.h"
#include "store/counts.h"

/* As read() gives it. */
struct counter_reading {
	u64 value;
	u64 enabled_ns;
	u64 running_ns;
};

/* All zeros counts nothing. */
struct counters {
	VEC(struct counter {
		int fd;
		int presence_fd; /* for a task on one CPU: an event that runs while it is there */
		u32 count;	 /* an index into the blanks */
		bool leads;
		struct counter_reading latest;
	})
	all;
	count_vec blanks; /* for each scope, each event */
	u32_vec presence_fds;
	bool no_cgroups; /* the kernel cannot count in the target's cgroups */
	bool of_threads; /* they are enabled only while the target's threads run */
};

/*
 * An event that cannot be counted is no error: its count says so. If only its user mode may be
 * counted, it is changed and renamed to match. The events must outlive the counts.
 */
struct error *counters_init(struct counters *counters, const struct target *target,
			    const event_vec *events);
void counters_enable(struct counters *counters, bool enabled);
/* Adds the counts since the last call to an empty list. */
void counters_take(struct counters *counters, count_vec *counts);
void counters_deinit(struct counters *counters);

#endif
