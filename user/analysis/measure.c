// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/measure.h"

struct measure measure_in(const struct recording *rec, const struct scope *scope,
			  struct weight weight)
{
	/* perf leaves idle time out of its percentages. */
	u64 wall = rec->weights == WEIGHTS_LEDGER ? scope->elapsed_ns : scope->wall_ns;
	struct measure measure = {
		.weight = weight,
		.latency = 100 * ratio(weight.wall_ns, wall),
		.overhead = 100 * ratio(weight.cpu_ns, scope->cpu_ns),
		.parallelism = ratio(weight.cpu_ns, weight.wall_ns),
	};

	measure.share = rec->weights == WEIGHTS_CPU ? measure.overhead : measure.latency;
	return measure;
}

struct measure measure_of_elapsed(const struct scope *scope, u64 ns)
{
	double percent = 100 * ratio(ns, scope->elapsed_ns);

	return (struct measure){ .weight.wall_ns = ns, .latency = percent, .share = percent };
}
