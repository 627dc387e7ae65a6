/* SPDX-License-Identifier: GPL-2.0-only */
/* What each job had to wait for, among the other jobs of its driver. */
#ifndef WPLAT_ANALYSIS_GRAPH_DEPENDENCIES_H
#define WPLAT_ANALYSIS_GRAPH_DEPENDENCIES_H

#include "analysis/graph/jobs.h"

/* A simulation takes the edges up to one of these. */
enum certainty {
	CERTAIN,
	LIKELY,
	POSSIBLE,
	NR_CERTAINTIES
};

enum dependency_kind {
	AFTER_NOTHING,
	AFTER_FILE,	 /* it read what the other wrote */
	AFTER_SEQUENCE,	 /* the two are lines of one recipe, or parts of one package */
	AFTER_HELD_BACK, /* a slot stood free until the other ended */
	AFTER_ASSUMED,	 /* by what kind of step each is */
	/* These two are no dependencies. They only say why a job started when it did. */
	AFTER_SLOT,
	AFTER_UNKNOWN, /* the other two ended too close together to tell those apart */
	NR_DEPENDENCY_KINDS
};

extern const char *const dependency_kind_names[NR_DEPENDENCY_KINDS];

/* A barrier stands for all of a driver's jobs of one sort that ended up to some moment. */
enum barrier {
	NO_BARRIER,
	BARRIER_OF_ALL,
	BARRIER_OF_GENERATORS, /* all but compiles, which hardly anything but a link waits for */
	BARRIER_OF_UNSEEN,     /* links and archives whose outputs are unknown */
	NR_BARRIERS
};

struct dependency {
	u32 job;
	u32 on;	      /* a job; with a barrier, the last of those to end */
	u64 time;     /* when it was met */
	u32 writer;   /* the process, if a file met it before ->on had ended; or 0 */
	u32 file;     /* a string */
	u8 kind;      /* enum dependency_kind */
	u8 certainty; /* enum certainty */
	u8 barrier;   /* enum barrier */
};

typedef VEC(struct dependency) dependency_vec;

struct job_facts {
	struct dependency after; /* what it started after, in the recorded run */
	u32 first;		 /* of its dependencies */
	u32 count;
	bool wrote;	   /* any file */
	bool shows_inputs; /* if it read a file, that is likely to have been seen */
	u8 sorts;	   /* a bit for each barrier that it is part of */
};

struct dependencies {
	dependency_vec all; /* by job */
	struct job_facts *of_job;
	bool has_files; /* the recording says who wrote and read them */
};

/* @names holds the steps' names. */
void dependencies_init(struct dependencies *dependencies, const struct jobs *jobs,
		       const struct interner *names);
void dependencies_deinit(struct dependencies *dependencies);

#define dependency_for_each(dependency, dependencies, job)                             \
	for (const struct dependency *dependency =                                     \
		     (dependencies)->all.at + (dependencies)->of_job[job].first;       \
	     dependency < (dependencies)->all.at + (dependencies)->of_job[job].first + \
				  (dependencies)->of_job[job].count;                   \
	     dependency++)

#endif
