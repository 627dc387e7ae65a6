/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads that the perf engine knows of, and what it knows of each. */
#ifndef WPLAT_CAPTURE_CENSUS_H
#define WPLAT_CAPTURE_CENSUS_H

#include <sys/queue.h>

#include "capture/books.h"

struct process {
	u32 pid;
	u64 born;
	bool followed;
	u32 nr_live;		  /* known threads that have not exited */
	struct book_scope *scope; /* when split by process */
	LIST_HEAD(, thread) threads;
};

struct thread {
	u32 tid;
	struct process *process;
	LIST_ENTRY(thread) siblings;
	char comm[WPLAT_COMM_LEN];
	u32 cgroup;	    /* an index into the census's cgroups */
	u64 sampled_cgroup; /* the id in its latest sample */
	u32 uid;
	u64 exited; /* when, or 0 */

	u64 left;	/* when it last left a CPU or was made, or 0 */
	bool preempted; /* it has been ready to run since then */
	u32 maker;	/* the thread that made it, until it has run */
	bool running;
	u32 cpu;     /* if running, and known */
	bool placed; /* ->accounts are up to date */
	struct book_account *accounts;
};

struct census {
	bool live; /* /proc can be asked */
	struct map threads;
	struct map processes;
	struct interner cgroups; /* their names; the first is for an unknown one */
};

void census_init(struct census *census, bool live);
void census_deinit(struct census *census);
struct process *census_process(struct census *census, u32 pid);
/* Finds or adds it. A new one is like @model, or is looked up if that is NULL. */
struct thread *census_thread(struct census *census, u32 pid, u32 tid, const struct thread *model);
/* Asks /proc for its cgroup and user. Returns whether either has changed. */
bool census_refresh(struct census *census, struct thread *thread);
/* It must have no accounts. The process goes with its last thread. */
void census_remove(struct census *census, struct thread *thread);
/* Marks these processes and their present descendants as followed. */
void census_follow(struct census *census, const u32_vec *pids);

#endif
