// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/measure.h"

struct measure measure_in(const struct recording *rec, const struct stretch *stretch,
			  struct costs cost)
{
	/* perf leaves idle time out of its percentages. */
	u64 wall = rec->weights == WEIGHTS_LEDGER ? stretch->elapsed_ns : stretch->busy.wall_ns;
	struct measure measure = {
		.cost = cost,
		.latency = 100 * ratio(costs_elapsed(&cost), wall),
		.overhead = 100 * ratio(cost.cpu_ns ?: cost.events, stretch->busy.cpu_ns),
		.parallelism = ratio(cost.cpu_ns, cost.wall_ns),
	};

	if (stretch->serial_events)
		measure.latency = 100 * ratio(cost.of[METRIC_SERIAL], stretch->serial_events);
	measure.share = rec->weights == WEIGHTS_CPU ? measure.overhead : measure.latency;
	return measure;
}

struct measure measure_of_elapsed(const struct stretch *stretch, u64 ns)
{
	double percent = 100 * ratio(ns, stretch->elapsed_ns);

	return (struct measure){ .cost.wall_ns = ns, .latency = percent, .share = percent };
}
