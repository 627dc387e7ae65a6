/* SPDX-License-Identifier: GPL-2.0-only */
/* Rebuilds who ran when from perf's records, and keeps the ledgers accordingly. */
#ifndef WPLAT_CAPTURE_PERF_SCHED_TRACKER_H
#define WPLAT_CAPTURE_PERF_SCHED_TRACKER_H

#include "capture/base/options.h"
#include "capture/perf/switch_samples.h"
#include "capture/perf/thread_table.h"

/*
 * The count of running threads is never adjusted on a record's word alone. Each thread and each
 * CPU has a state, which any later record about it puts right, so a missed one does no lasting harm.
 */
struct sched_tracker {
	const struct target *target;
	bool off_cpu;
	bool counts_switches; /* so a delay that is unknown is counted, as one of no length */
	u32 recorder;	      /* a process to leave out, or ~0 */
	struct thread_table table;
	struct user_ledgers ledgers;
	struct switch_samples switch_samples;
	struct span_tracker *spans; /* or NULL */
	struct user_scope *named[WPLAT_MAX_CGROUPS];
	struct map cgroup_scopes; /* when split by cgroup; by index in the table */
	size_t nr_cgroups_announced;
	struct map current;    /* from a CPU to its thread */
	byte_vec *batch;       /* where records go */
	struct map lossy_cpus; /* the CPUs whose records are being lost */
	u64 loss_ended;	       /* when the latest such loss ended */
	bool all_followed;     /* the records are of the target's threads and no others */
};

void sched_tracker_init(struct sched_tracker *tracker, const struct target *target, bool live,
			u32 max_running);
void sched_tracker_deinit(struct sched_tracker *tracker);

/*
 * The thread is running, on @cpu if that is known. Whatever was there is not. On a CPU that is
 * losing records it is not counted, because its end might never be seen.
 */
struct thread *sched_tracker_run(struct sched_tracker *tracker, u64 time, u32 cpu, u32 pid,
				 u32 tid);
/* The idle task, with accounts for its samples. It never counts as running. */
struct thread *sched_tracker_idle_thread(struct sched_tracker *tracker, u64 time);
/* Neither the thread nor anything else on @cpu is running. Either may be unknown. */
void sched_tracker_stop(struct sched_tracker *tracker, u64 time, u32 cpu, u32 tid);
/* Between these two calls records from @cpu are lost, and no thread gets its time. */
void sched_tracker_begin_loss(struct sched_tracker *tracker, u64 time, u32 cpu);
void sched_tracker_end_loss(struct sched_tracker *tracker, u64 time, u32 cpu);
/* Only samples were lost, so the thread on @cpu keeps its time, but not for any function. */
void sched_tracker_lose_samples(struct sched_tracker *tracker, u64 time, u32 cpu);
/* Call it after changing the thread's name, cgroup or user. */
void sched_tracker_relabel(struct sched_tracker *tracker, u64 time, struct thread *thread);

struct thread *sched_tracker_fork(struct sched_tracker *tracker, u64 time,
				  const struct wplat_record_fork *fork);
struct thread *sched_tracker_exec(struct sched_tracker *tracker, u64 time, u32 pid);
/* Returns whether it was the last thread that we know of in its process. */
bool sched_tracker_exit(struct sched_tracker *tracker, u64 time, struct thread *thread);
bool sched_tracker_is_member(struct sched_tracker *tracker, const struct thread *thread);
void sched_tracker_checkpoint(struct sched_tracker *tracker, u64 time, bool final);

#endif
