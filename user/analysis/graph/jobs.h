/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that a scope's elapsed time rests on, and the drivers and jobs among them. */
#ifndef WPLAT_ANALYSIS_GRAPH_JOBS_H
#define WPLAT_ANALYSIS_GRAPH_JOBS_H

#include "analysis/graph/drivers.h"
#include "analysis/model/steps.h"

/* Each lives within its parent's life, and comes after it. Process 0 is the scope itself. */
struct process {
	u64 start;
	u64 end;
	u64 cpu_ns;
	u64 wall_ns;
	u64 delay_ns; /* ready, with no CPU */
	u64 idle_ns;  /* the scope's gaps that it ended */
	u64 max_rss_bytes;
	u32 program; /* its last */
	u32 step;    /* of that program */
	u32 parent;
	u32 first_child; /* they are in the order of their starts */
	u32 next_sibling;
	u32 nr_threads;
	u32 driver; /* that it is, or 0 */
	u32 job;    /* the innermost that it is part of, or 0 */
};

/* A process that a driver started in one of its slots, with all that this started. */
struct job {
	u32 process;
	u32 driver;
	u32 step;  /* the one that it is for: the compile, and not the shell around it */
	u32 depth; /* how many jobs it is inside, and itself */
	u32 next;  /* that its driver started, or 0 */
};

struct driver {
	const struct driver_rule *rule;
	u32 process;
	u32 pool;
	u32 first_job;
};

/*
 * The slots of a driver, which it may share with those below it. As with make's jobserver, each
 * driver can run one job in the slot that it occupies itself, and the others take a token.
 */
struct pool {
	u32 slots;
	u32 most_used;
	bool is_fixed; /* a driver above asked for this number, so a user's -j does not change it */
};

/* Entry 0 of the jobs, the drivers and the pools is a blank one. Jobs are in time order. */
struct jobs {
	const struct recording *rec;
	const struct steps *steps;
	u32 scope;
	double cpus; /* that it was allowed */
	VEC(struct process) processes;
	VEC(struct job) all;
	VEC(struct driver) drivers;
	VEC(struct pool) pools;
	u32 *process_of; /* by program, or 0 */
	/* What nothing in the scope can be seen to wait for: daemons, and other people's work. */
	u64 outside_cpu_ns;
	bool is_unfinished; /* a driver was under way at the start or the end */
};

void jobs_init(struct jobs *jobs, const struct recording *rec, const struct steps *steps,
	       u32 scope);
void jobs_deinit(struct jobs *jobs);

/* A job's start or end. */
struct job_event {
	u64 time;
	u32 job;
	bool is_end;
};

typedef VEC(struct job_event) job_event_vec;

/* In time order. */
void jobs_list_events(const struct jobs *jobs, job_event_vec *events);
/* The same for a process's children, with a process in each ->job. It empties @events first. */
void jobs_list_children(const struct jobs *jobs, u32 process, job_event_vec *events);

static inline const struct process *job_process(const struct jobs *jobs, u32 job)
{
	return &jobs->processes.at[jobs->all.at[job].process];
}

static inline const struct step *job_step(const struct jobs *jobs, u32 job)
{
	return &jobs->steps->all.at[jobs->all.at[job].step];
}

static inline const struct driver *job_driver(const struct jobs *jobs, u32 job)
{
	return &jobs->drivers.at[jobs->all.at[job].driver];
}

/* The job that a process is the first of, or 0. */
static inline u32 jobs_started_by(const struct jobs *jobs, u32 process)
{
	u32 job = jobs->processes.at[process].job;

	return jobs->all.at[job].process == process ? job : 0;
}

/* 0 if it is of another scope, or is left out. */
static inline u32 jobs_process_of(const struct jobs *jobs, const struct account *account)
{
	const u32 *of_account = jobs->steps->programs.of_account;

	return account->labelled && account->label.scope == jobs->scope ?
		       jobs->process_of[of_account[account - jobs->rec->accounts.at]] :
		       0;
}

/* Whether more than a tenth of the scope's CPU time is in none of the processes. */
static inline bool jobs_miss_much(const struct jobs *jobs)
{
	return jobs->outside_cpu_ns > jobs->rec->scopes.at[jobs->scope].cpu_ns / 10;
}

static inline u64 process_length(const struct process *process)
{
	return process->end - process->start;
}

#define process_for_each_child(child, jobs, index)                       \
	for (u32 child = (jobs)->processes.at[index].first_child; child; \
	     child = (jobs)->processes.at[child].next_sibling)

#endif
