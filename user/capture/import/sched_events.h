/* SPDX-License-Identifier: GPL-2.0-only */
/* The scheduler's tracepoints in a perf.data file, and what a first pass shows of their samples. */
#ifndef WPLAT_CAPTURE_IMPORT_SCHED_EVENTS_H
#define WPLAT_CAPTURE_IMPORT_SCHED_EVENTS_H

#include "capture/import/perf_order.h"
#include "capture/perf/wakeups.h"

#define NO_SCHED_EVENT (~0U)

/* Its ids are those of the first PID namespace, as are all in a tracepoint's raw data. */
struct sched_switch {
	u32 leaving;
	u32 entering;
	bool preempted;
	char leaving_comm[WPLAT_COMM_LEN];
	char entering_comm[WPLAT_COMM_LEN];
};

struct sched_events {
	u32 switches; /* these three are indices into the file's events, or NO_SCHED_EVENT */
	u32 wakes;
	u32 first_wakes; /* of new threads */
	struct wakeups wakeups;
	struct tracepoint_field prev_pid, prev_comm, prev_state, next_pid, next_comm, new_pid;

	u64 began;	   /* the time of the first sample of any event */
	bool are_linked;   /* as a rule, the thread that leaves a CPU is the last that got it */
	u64 nr_breaks;	   /* the exceptions */
	bool in_namespace; /* perf's ids differ from those in the raw data */
	struct map tasks;  /* by an id in the raw data: perf's pid << 32 | its tid */
	struct map firsts; /* by CPU: 1 + the id of the thread that left it first */
};

/* Returns false if the file has neither. Follow it with sched_events_deinit() either way. */
bool sched_events_init(struct sched_events *events, const struct perf_file *file,
		       const cursor_vec *parts);
void sched_events_deinit(struct sched_events *events);
struct sched_switch sched_events_read_switch(const struct sched_events *events,
					     const struct perf_record *sample);

#endif
