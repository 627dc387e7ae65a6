/* SPDX-License-Identifier: GPL-2.0-only */
/* Which steps read each file, and which must run again after each of those. */
#ifndef WPLAT_ANALYSIS_PROFILE_REBUILD_GRAPH_H
#define WPLAT_ANALYSIS_PROFILE_REBUILD_GRAPH_H

#include "analysis/model/steps.h"

/* A list of numbers for each item, end to end, with no number twice in one list. */
struct adjacency {
	size_t *starts; /* by item, and one more for the end */
	u32 *values;
};

struct rebuild_file {
	u32 path;     /* a string */
	u32 base;     /* a string: the folder that its first reader's paths are shown from */
	bool written; /* by the build */
	bool shared;  /* by many steps, as a log is */
};

/*
 * A job is what a driver runs as one: a step that it started, with all the steps below that, down to
 * the next driver. It has the number of its first step. A step with no driver above it is a job too.
 */
struct rebuild_graph {
	VEC(struct rebuild_file) files;
	u32 *job_of_step;	     /* 0 for a driver */
	struct adjacency readers;    /* by file: steps, but not those whose own job wrote it */
	struct adjacency dependents; /* by job: the jobs that read what it wrote */
};

/* The recording must have been opened with READ_ALL_FILES. */
void rebuild_graph_init(struct rebuild_graph *graph, const struct recording *rec,
			const struct steps *steps);
void rebuild_graph_deinit(struct rebuild_graph *graph);

#define adjacency_for_each(value, lists, item)                           \
	for (const u32 *value = (lists)->values + (lists)->starts[item]; \
	     value < (lists)->values + (lists)->starts[(item) + 1]; value++)

#endif
