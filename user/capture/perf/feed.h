/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns perf's records, in time order, into the records that the module gives. */
#ifndef WPLAT_CAPTURE_PERF_FEED_H
#define WPLAT_CAPTURE_PERF_FEED_H

#include "capture/base/cgroup_names.h"
#include "capture/base/sideband.h"
#include "capture/perf/event_counts.h"
#include "capture/perf/exec_watch.h"
#include "capture/perf/peak_memory.h"
#include "capture/perf/records.h"
#include "capture/perf/sched_tracker.h"

struct perf_feed {
	struct sched_tracker tracker;
	struct sideband sideband;
	struct exec_watch execs;
	struct peak_memory peaks;
	struct inference *inference; /* NULL if files are not inferred */
	struct cgroup_names cgroups; /* as a perf.data file names them */
	bool cpu_wide; /* the events belong to CPUs, so a thread is seen after its exit record */
	bool keeps_idle_samples;  /* the idle task gets them, though it gets no time */
	bool switches_come_early; /* they are samples of sched_switch */
	bool without_switches;	  /* so nothing is known of who runs beside whom */
	u64 hidden_kernel_period; /* the clock's period, if we were refused kernel samples */
	u32 thin_above;
	/* The recording declares its events, and each sample says which is its own. */
	bool counts_events;
	struct event_counter counter;
	/* By event, if its samples share out the ledger's time: which of an account's carries + 1. */
	byte_vec carry_of;
	u32 nr_carries;
};

void perf_feed_init(struct perf_feed *feed, const struct capture_options *options,
		    struct file_table *files, byte_vec *batch, u32 max_running);
void perf_feed_deinit(struct perf_feed *feed);
/* For a live recording. The caller exchanges records with ->inference, and finishes it. */
void perf_feed_infer_files(struct perf_feed *feed, const struct capture_options *options);
/* Takes only what every record says: which thread was on its CPU. */
void perf_feed_observe(struct perf_feed *feed, const struct perf_record *record);
void perf_feed_take(struct perf_feed *feed, const struct perf_record *record);
/* Of the samples so far, with ->counts_events. */
struct event_sums perf_feed_event_sums(const struct perf_feed *feed, u32 event);

#endif
