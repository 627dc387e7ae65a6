/* SPDX-License-Identifier: GPL-2.0-only */
/* Rebuilds who ran when from perf's records, and keeps the books accordingly. */
#ifndef WPLAT_CAPTURE_REPLAY_H
#define WPLAT_CAPTURE_REPLAY_H

#include "capture/census.h"
#include "capture/options.h"

/*
 * The count of running threads is never adjusted on a record's word alone. Each thread and each
 * CPU has a state, which any later record about it puts right, so a missed one does no lasting harm.
 */
struct replay {
	const struct target *target;
	bool off_cpu;
	bool counts_switches; /* so a delay that is unknown is counted, as one of no length */
	u32 recorder;	      /* a process to leave out, or 0 */
	struct census census;
	struct books books;
	struct book_scope *named[WPLAT_MAX_CGROUPS];
	struct map cgroup_scopes; /* when split by cgroup; by index in the census */
	size_t nr_cgroups_announced;
	struct map seats; /* from a CPU to its thread */
	byte_vec *batch;  /* where records go */
};

void replay_init(struct replay *replay, const struct target *target, bool live, u32 max_running);
void replay_deinit(struct replay *replay);

/* The thread is running, on @cpu if that is known. Whatever was there is not. */
struct thread *replay_run(struct replay *replay, u64 time, u32 cpu, u32 pid, u32 tid);
/* Neither the thread nor anything else on @cpu is running. Either may be unknown. */
void replay_stop(struct replay *replay, u64 time, u32 cpu, u32 tid);
/* Records were lost from @cpu, so the time of the thread that seems to be there is in doubt. */
void replay_doubt(struct replay *replay, u64 time, u32 cpu);
/* Call it after changing the thread's name, cgroup or user. */
void replay_relabel(struct replay *replay, u64 time, struct thread *thread);

struct thread *replay_fork(struct replay *replay, u64 time, const struct wplat_record_fork *fork);
struct thread *replay_exec(struct replay *replay, u64 time, u32 pid);
/* Returns whether it was the last thread that we know of in its process. */
bool replay_exit(struct replay *replay, u64 time, struct thread *thread);
bool replay_is_member(struct replay *replay, const struct thread *thread);
void replay_checkpoint(struct replay *replay, u64 time, bool final);

#endif
