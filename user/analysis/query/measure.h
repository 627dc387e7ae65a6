/* SPDX-License-Identifier: GPL-2.0-only */
/* Costs, and how they compare with the stretch that they lie in. */
#ifndef WPLAT_ANALYSIS_QUERY_MEASURE_H
#define WPLAT_ANALYSIS_QUERY_MEASURE_H

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"

struct measure {
	struct costs cost;
	double latency;	 /* percent of the elapsed time */
	double overhead; /* percent of the CPU time, or of the events */
	double share; /* what limits apply to: the latency, or the overhead if wall time is unknown */
	double parallelism; /* CPU time over wall time */
};

struct measure measure_in(const struct recording *rec, const struct stretch *stretch,
			  struct costs cost);
/* For time that is not spent on a CPU. */
struct measure measure_of_elapsed(const struct stretch *stretch, u64 ns);

static inline struct measure measure_at(const struct selection *selection, u32 place,
					struct costs cost)
{
	return measure_in(selection->rec, &selection->stretches[place], cost);
}

#endif
