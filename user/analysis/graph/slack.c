// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/slack.h"

u64 *slack_create(const struct build_graph *graph, const struct schedule *schedule)
{
	const struct scheduled *times = schedule->of_phase;
	double end = times[graph->phases.of_process[0].last].end;
	auto_free double *slack = xcalloc_array(graph->phases.all.count, sizeof(double));
	u64 *of_process = xcalloc_array(graph->jobs.processes.count, sizeof(u64));

	for (size_t index = 0; index < graph->phases.all.count; index++)
		slack[index] = end - times[index].end;
	memset(of_process, 0xff, graph->jobs.processes.count * sizeof(u64));
	for (size_t at = schedule->order.count; at--;) {
		u32 index = schedule->order.at[at], giver = times[index].slot_from;
		u64 *least = &of_process[graph->phases.all.at[index].process];

		edge_for_each(edge, graph, index)
			if (edge->certainty <= LIKELY)
				slack[index] =
					MIN(slack[index], slack[edge->to] + times[edge->to].start -
								  times[index].end);
		if (giver)
			slack[giver - 1] = MIN(slack[giver - 1], slack[index]);
		*least = MIN(*least, (u64)MAX(slack[index], 0));
	}
	return of_process;
}

double *best_ranks_create(const struct build_graph *graph, const struct schedule *schedule,
			  const struct pace *paces)
{
	auto_free double *chain = xcalloc_array(graph->phases.all.count, sizeof(double));
	double *ranks = xcalloc_array(graph->jobs.all.count, sizeof(double));

	for (size_t at = schedule->order.count; at--;) {
		u32 index = schedule->order.at[at];
		const struct phase *phase = &graph->phases.all.at[index];
		struct pace pace = paces ? paces[phase->process] : (struct pace){ 1, 1 };

		edge_for_each(edge, graph, index)
			if (edge->certainty <= LIKELY)
				chain[index] = MAX(chain[index], chain[edge->to]);
		chain[index] += (double)phase->cpu_ns * pace.cpu / phase->width +
				(double)phase->blocked_ns * pace.blocked;
		ranks[phase->job] = -chain[index];
	}
	return ranks;
}
