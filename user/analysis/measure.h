/* SPDX-License-Identifier: GPL-2.0-only */
/* An amount of time, and how it compares with its scope. */
#ifndef WPLAT_ANALYSIS_MEASURE_H
#define WPLAT_ANALYSIS_MEASURE_H

#include "store/recording.h"

struct measure {
	struct weight weight;
	double latency;	 /* percent of the elapsed time */
	double overhead; /* percent of the CPU time */
	double share; /* what limits apply to: the latency, or the overhead if wall time is unknown */
	double parallelism; /* CPU time over wall time */
};

struct measure measure_in(const struct recording *rec, const struct scope *scope,
			  struct weight weight);
/* For time that is not spent on a CPU. */
struct measure measure_of_elapsed(const struct scope *scope, u64 ns);

static inline int weight_compare(struct weight a, struct weight b)
{
	return COMPARE(a.wall_ns, b.wall_ns) ?: COMPARE(a.cpu_ns, b.cpu_ns);
}

#endif
