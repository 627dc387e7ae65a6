// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/build/caveats.h"

/* A part of the whole that is too large to pass over. */
#define NOTABLE 0.1
#define WORST_REPLAY 0.2

const char *const caveat_names[NR_CAVEATS] = {
	"imported", "unfinished", "outside",	"hidden-jobs", "losses",    "replay",
	"no-files", "inferred",	  "slots-full", "threads",     "contended", "no-driver",
};

/* Lost samples cost the graph nothing. */
static bool lacks_records(const struct recording *rec)
{
	return rec->losses[LOSS_EVENT] || rec->losses[LOSS_ACCOUNT] || rec->losses[LOSS_THREAD] ||
	       rec->losses[LOSS_PERF] || rec->losses[LOSS_FILE_USE];
}

static bool had_slots_full(const struct build_graph *graph)
{
	const struct jobs *jobs = &graph->jobs;
	u64 all = 0, queued = 0;

	for (u32 job = 1; job < jobs->all.count; job++) {
		all += process_length(job_process(jobs, job));
		if (graph->dependencies.of_job[job].after.kind >= AFTER_SLOT &&
		    !(job_driver(jobs, job)->rule->names_inputs && graph->dependencies.has_files))
			queued += process_length(job_process(jobs, job));
	}
	return ratio(queued, all) > NOTABLE;
}

static bool may_be_wider(const struct build_graph *graph)
{
	u64 ns = 0;

	vec_for_each(phase, &graph->phases.all)
		ns += phase->widest > 2 * phase->width ? phase->cpu_ns : 0;
	return ratio(ns, build_graph_scope(graph)->cpu_ns) > NOTABLE;
}

/* These give their jobs to a daemon or to threads of their own, where no edge can be seen. */
static bool runs_a_build_server(const struct jobs *jobs)
{
	static const char *const names[] = { "gradle", "gradlew", "bazel", "bazelisk", "buck2",
					     "mvn",    "mvnw",	  "mvnd",  "sbt" };
	const struct programs *programs = &jobs->steps->programs;

	for (u32 program = 1; program < programs->all.count; program++) {
		const char *comm = recording_string(jobs->rec, programs->all.at[program].comm);
		u32 process = jobs->process_of[program];

		if (!process || ratio(process_length(&jobs->processes.at[process]),
				      process_length(jobs->processes.at)) <= NOTABLE)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			if (!strcmp(comm, names[i]))
				return true;
	}
	return false;
}

u32 caveats_find(const struct predictor *predictor)
{
	const struct build_graph *graph = &predictor->graph;
	const struct jobs *jobs = &graph->jobs;
	const struct recording *rec = jobs->rec;
	bool has_jobs = predictor_has_driver(predictor);
	bool is_outside = jobs_miss_much(jobs);
	bool is_hidden = !has_jobs && runs_a_build_server(jobs);
	bool holds[NR_CAVEATS] = {
		[CAVEAT_IMPORTED] = rec->weights != WEIGHTS_LEDGER,
		[CAVEAT_UNFINISHED] = jobs->is_unfinished,
		[CAVEAT_OUTSIDE] = is_outside && !jobs->is_unfinished,
		[CAVEAT_HIDDEN_JOBS] = is_hidden,
		[CAVEAT_LOSSES] = lacks_records(rec),
		[CAVEAT_REPLAY] = fabs(predictor->error) > WORST_REPLAY,
		[CAVEAT_NO_FILES] = has_jobs && !graph->dependencies.has_files,
		[CAVEAT_INFERRED] = has_jobs && graph->dependencies.has_files &&
				    recording_says(rec, "files", "inferred"),
		[CAVEAT_SLOTS_FULL] = had_slots_full(graph),
		[CAVEAT_THREADS] = may_be_wider(graph),
		[CAVEAT_CONTENDED] = predictor->cpus_got < (1 - NOTABLE) * jobs->cpus,
		[CAVEAT_NO_DRIVER] = !has_jobs && !is_hidden && !is_outside && !jobs->is_unfinished,
	};
	u32 caveats = 0;

	for (int caveat = 0; caveat < NR_CAVEATS; caveat++)
		caveats |= holds[caveat] << caveat;
	return caveats;
}
