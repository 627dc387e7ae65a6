// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/stat/statistics.h"
#include "capture/perf/refusal.h"
#include "cmd/record_summary.h"
#include "cmd/stat_notes.h"

/* A thread's counters end at its exit, which is some way before its last switch. */
#define LEAST_COVERAGE 60
#define MOST_COVERAGE 140

static void note_refusals(const struct totals *run)
{
	vec_for_each(count, &run->counts) {
		if (count->state != COUNT_NOT_PERMITTED)
			continue;
		message_warn(error_remedy(
			error_create("%s may not be counted: kernel.perf_event_paranoid is %ld",
				     count->event, perf_setting("perf_event_paranoid", 0)),
			"run wplat with sudo"));
		return;
	}
}

static void note_coverage(const struct totals *run)
{
	vec_for_each(count, &run->counts) {
		double coverage = statistics_coverage(run, count);

		if (coverage >= LEAST_COVERAGE && coverage <= MOST_COVERAGE)
			continue;
		message_warn(error_remedy(
			error_create(
				"events such as %s were counted for %.0f%% of the CPU time, since threads %s; the times are right",
				count->event, coverage,
				coverage < 100 ?
					"joined the scope in ways that counters do not follow" :
					"changed their user or cgroup"),
			"to count events, name just a command, or just a cgroup"));
		return;
	}
}

void stat_notes_show(const struct invocation *invocation, const struct totals *run)
{
	note_refusals(run);
	if (invocation->session.counters.no_cgroups)
		message_warn(error_remedy(
			error_create(
				"the cgroup has no perf_event controller, so events are counted in the threads that it began with, and in their children"),
			"unless cgroup v1 holds that controller, enabling any other brings it:\n"
			"echo +pids | sudo tee /sys/fs/cgroup/cgroup.subtree_control"));
	if (invocation->session.counters.of_threads)
		note_coverage(run);
	record_summary_note_target(&invocation->session);
}

void stat_notes_add_losses(const struct invocation *invocation, u64 sum[NR_LOSS_CAUSES])
{
	static const u8 causes[] = { LOSS_ACCOUNT, LOSS_THREAD, LOSS_SCOPE, LOSS_PERF };

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		sum[causes[i]] += invocation->session.stat_sink->losses[causes[i]];
}
