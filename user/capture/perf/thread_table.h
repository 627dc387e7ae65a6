/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads that the perf engine knows of, and what it knows of each. */
#ifndef WPLAT_CAPTURE_PERF_THREAD_TABLE_H
#define WPLAT_CAPTURE_PERF_THREAD_TABLE_H

#include <sys/queue.h>

#include "capture/perf/user_ledgers.h"

struct process {
	u32 pid;
	u64 born;
	bool followed;
	u32 nr_live;		  /* known threads that have not exited */
	struct user_scope *scope; /* when split by process */
	LIST_HEAD(, thread) threads;
};

struct wakeup {
	u64 time; /* 0 if none was seen */
	enum wplat_reason reason;
	u32 tid;
	char comm[WPLAT_COMM_LEN];
};

struct thread {
	u32 tid;
	struct process *process;
	LIST_ENTRY(thread) siblings;
	char comm[WPLAT_COMM_LEN];
	u32 cgroup;	    /* an index into the table's cgroups */
	u64 sampled_cgroup; /* the id in its latest sample */
	u32 uid;
	u64 exited; /* when, or 0 */

	u64 left;	      /* when it last left a CPU or was made, or 0 */
	bool preempted;	      /* it has been ready to run since then */
	struct wakeup wakeup; /* the latest since it last got a CPU */
	u32 forked_by;	      /* the thread that made it, until it has run */
	u64 named;	      /* a time at which ->comm was right */
	bool running;
	u32 cpu;     /* if running, and known */
	bool placed; /* ->accounts are up to date */
	struct user_account *accounts;
	struct wplat_span_thread *spans; /* NULL until the span tracker follows it */
};

struct thread_table {
	bool live; /* /proc can be asked */
	struct map threads;
	struct map processes;
	struct interner cgroups; /* their names; the first is for an unknown one */
};

void thread_table_init(struct thread_table *table, bool live);
void thread_table_deinit(struct thread_table *table);
struct process *thread_table_get_process(struct thread_table *table, u32 pid);
/* Finds or adds it. A new one is like @model, or is looked up if that is NULL. */
struct thread *thread_table_get(struct thread_table *table, u32 pid, u32 tid,
				const struct thread *model);
/* Asks /proc for its cgroup and user. Returns whether either has changed. */
bool thread_table_refresh(struct thread_table *table, struct thread *thread);
/* The same, and for its name. */
bool thread_table_refresh_name(struct thread_table *table, struct thread *thread);
/* It must have no accounts. The process goes with its last thread. */
void thread_table_remove(struct thread_table *table, struct thread *thread);
/* Marks these processes and their present descendants as followed. */
void thread_table_follow(struct thread_table *table, const u32_vec *pids);

#endif
