// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/build/probes.h"
#include "analysis/build/remedies.h"
#include "analysis/build/speedups.h"

/* How many steps are tried for each kind of change. */
#define NR_TRIED 3
/* A build that kept this much of its CPUs busy may gain from more. */
#define BUSY 0.7
/* It got less than this of its CPUs. A smaller loss can be the recorder's own work. */
#define CROWDED 0.75
/* A step whose wall share is this much of its CPU time had hardly anything beside it. */
#define ALONE 0.75

static u64 least_saving(const struct predictor *predictor)
{
	return (u64)(LEAST_SAVING * (double)predictor->elapsed_ns) + 1;
}

static u64 saving_of(const struct predictor *predictor, u64 elapsed_ns)
{
	return predictor->elapsed_ns - MIN(elapsed_ns, predictor->elapsed_ns);
}

static void add(const struct predictor *predictor, struct prediction prediction,
		struct finding finding, finding_vec *findings)
{
	finding.saving_ns = saving_of(predictor, prediction.elapsed_ns);
	finding.least_saving_ns = saving_of(predictor, prediction.high_ns);
	finding.is_assured = !prediction.is_vague &&
			     saving_of(predictor, prediction.worst_ns) >= finding.saving_ns / 2;
	*vec_push(findings) = finding;
}

bool remedy_try(struct predictor *predictor, const struct question *change, struct finding finding,
		finding_vec *findings)
{
	struct prediction prediction;

	if (!predictor_predict_saving(predictor, change, least_saving(predictor), &prediction))
		return false;
	add(predictor, prediction, finding, findings);
	return true;
}

/* More jobs than CPUs can help where jobs wait. More CPUs can only where those were busy. */
static void try_resources(struct predictor *predictor, finding_vec *findings)
{
	const struct scope *scope = build_graph_scope(&predictor->graph);
	u64 online = strtoull(recording_info(predictor->graph.jobs.rec, "cpus"), NULL, 10);
	bool has_slots = predictor_has_driver(predictor) && predictor->jobs < FORMAT_MAX_LEVELS;
	struct finding finding = { .cpus_had = predictor->cpus_got, .jobs_had = predictor->jobs };

	if (ratio(scope->cpu_ns, scope->elapsed_ns) < BUSY * predictor->cpus_got) {
		finding.kind = FINDING_MORE_JOBS;
		finding.jobs = MAX(predictor->cpus, 2 * predictor->jobs);
		if (predictor->jobs < predictor->cpus)
			finding.jobs = predictor->cpus;
		if (has_slots)
			remedy_try(predictor, &(struct question){ .jobs = finding.jobs }, finding,
				   findings);
		return;
	}
	finding.kind = FINDING_MORE_CPUS;
	finding.cpus = 2 * predictor->cpus;
	if (predictor->graph.jobs.cpus < (double)online && online <= FORMAT_MAX_LEVELS) {
		finding.limit = LIMIT_OF_SETTING;
		finding.cpus_had = predictor->graph.jobs.cpus;
		finding.cpus = online;
	} else if (predictor->cpus_got < CROWDED * predictor->graph.jobs.cpus) {
		finding.limit = LIMIT_OF_NEIGHBOURS;
		finding.cpus = predictor->cpus;
	}
	finding.jobs = has_slots && predictor->jobs < finding.cpus ? finding.cpus : 0;
	remedy_try(predictor, &(struct question){ finding.cpus, .jobs = finding.jobs }, finding,
		   findings);
}

/* Keeps the few with the highest scores, the highest first. */
struct shortlist {
	u32 job[NR_TRIED];
	double score[NR_TRIED];
};

static void shortlist_offer(struct shortlist *list, u32 job, double score)
{
	for (int i = 0; i < NR_TRIED; i++) {
		u32 pushed = list->job[i];
		double lower = list->score[i];

		if (score <= lower)
			continue;
		list->job[i] = job;
		list->score[i] = score;
		job = pushed;
		score = lower;
	}
}

/* To start a job first is to start first all that it needs, and the jobs that it lies in. */
static void promote(const struct build_graph *graph, u32 chosen, double *ranks)
{
	const struct jobs *jobs = &graph->jobs;

	for (u32 job = 0; job < jobs->all.count; job++)
		ranks[job] = job == chosen ? -1.0 : job;
	for (u32 job = chosen; job; job--) {
		if (ranks[job] >= 0)
			continue;
		ranks[jobs->processes.at[job_driver(jobs, job)->process].job] = -1;
		dependency_for_each(dependency, &graph->dependencies, job)
			if (dependency->certainty <= LIKELY && !dependency->barrier)
				ranks[dependency->on] = -1;
	}
}

static void try_starting_earlier(struct predictor *predictor, finding_vec *findings)
{
	const struct build_graph *graph = &predictor->graph;
	const struct jobs *jobs = &graph->jobs;
	auto_free double *ranks = best_ranks_create(graph, &predictor->schedule, NULL);
	u64 soonest = predictor->elapsed_ns;
	struct shortlist list = {};
	u32 best = 0;

	for (u32 job = 1; job < jobs->all.count; job++) {
		u64 length = process_length(job_process(jobs, job));

		if (graph->dependencies.of_job[job].after.kind == AFTER_SLOT &&
		    -ranks[job] >= (double)least_saving(predictor) &&
		    predictor->slack_ns[jobs->all.at[job].process] < least_saving(predictor) &&
		    job_step(jobs, job)->kind != STEP_DRIVER)
			shortlist_offer(&list, job, (double)length);
	}
	for (int i = 0; i < NR_TRIED && list.job[i]; i++) {
		u64 elapsed_ns;

		promote(graph, list.job[i], ranks);
		elapsed_ns = predictor_estimate(predictor, &(struct question){ .ranks = ranks });
		best = elapsed_ns < soonest ? list.job[i] : best;
		soonest = MIN(soonest, elapsed_ns);
	}
	if (saving_of(predictor, soonest) < least_saving(predictor))
		return;
	promote(graph, best, ranks);
	remedy_try(predictor, &(struct question){ .ranks = ranks },
		   (struct finding){ FINDING_START_EARLIER,
				     .measure.cost.wall_ns = job_process(jobs, best)->start -
							     build_graph_scope(graph)->began,
				     .steps = { job_step(jobs, best)->name }, .nr_steps = 1 },
		   findings);
}

static bool is_held_back(const struct dependency *dependency)
{
	return dependency->kind == AFTER_HELD_BACK && !dependency->barrier;
}

static void try_releasing(struct predictor *predictor, u32 on, finding_vec *findings)
{
	const struct jobs *jobs = &predictor->graph.jobs;
	auto_free bool *released = xcalloc_array(jobs->all.count, sizeof(bool));
	struct finding finding = { FINDING_UNREAD, .steps = { job_step(jobs, on)->name }, 2 };
	u64 longest = 0;

	finding.measure.cost.wall_ns = process_length(job_process(jobs, on));
	vec_for_each(dependency, &predictor->graph.dependencies.all) {
		u64 length = process_length(job_process(jobs, dependency->job));

		if (!is_held_back(dependency) || dependency->on != on)
			continue;
		released[dependency->job] = true;
		finding.count++;
		if (length >= longest)
			finding.steps[1] = job_step(jobs, dependency->job)->name;
		longest = MAX(longest, length);
	}
	finding.count--;
	if (finding.steps[0] != finding.steps[1])
		remedy_try(predictor, &(struct question){ .released = released }, finding,
			   findings);
}

/* Where its files are unknown, it cannot be said that none was read. */
static void try_unread(struct predictor *predictor, finding_vec *findings)
{
	const struct build_graph *graph = &predictor->graph;
	const struct jobs *jobs = &graph->jobs;
	auto_free bool *offered = xcalloc_array(jobs->all.count, sizeof(bool));
	struct shortlist list = {};

	vec_for_each(dependency, &graph->dependencies.all) {
		u64 length = process_length(job_process(jobs, dependency->on));

		if (!is_held_back(dependency) || offered[dependency->on] ||
		    length < least_saving(predictor) ||
		    !graph->dependencies.of_job[dependency->job].shows_inputs)
			continue;
		offered[dependency->on] = true;
		shortlist_offer(&list, dependency->on, (double)length);
	}
	for (int i = 0; i < NR_TRIED && list.job[i]; i++)
		try_releasing(predictor, list.job[i], findings);
}

static void try_probes(struct predictor *predictor, const struct names *names,
		       finding_vec *findings)
{
	auto_free struct pace *paces = predictor_paces_create(predictor);
	struct finding finding = probes_find(&predictor->graph.jobs, names, paces);

	if (finding.measure.cost.wall_ns >= least_saving(predictor))
		remedy_try(predictor, &(struct question){ .paces = paces }, finding, findings);
}

static bool is_about_probes(const finding_vec *findings, u32 step)
{
	vec_for_each(finding, findings)
		for (u32 i = 0; finding->kind == FINDING_PROBES && i < finding->nr_steps; i++)
			if (finding->steps[i] == step)
				return true;
	return false;
}

/* A step that mostly waits has a finding of its own. */
static void try_speedups(struct predictor *predictor, finding_vec *findings)
{
	struct speedups speedups = speedups_find(predictor, least_saving(predictor));

	for (size_t i = 0; i < speedups.count; i++) {
		const struct step_sum *step = &speedups.at[i].step;
		bool splits = predictor->cpus_got >= SPEEDUP_FACTOR &&
			      ratio(step->wall_ns, step->cpu_ns) >= ALONE &&
			      (predictor->jobs > 1 || !predictor_has_driver(predictor));

		if (step->cpu_ns > step->length_ns / 4 && step->idle_ns < step->length_ns / 2 &&
		    !is_about_probes(findings, step->name))
			add(predictor, speedups.at[i].prediction,
			    (struct finding){ splits ? FINDING_SPLIT : FINDING_SPEED_UP,
					      .measure.cost.wall_ns =
						      MIN(step->length_ns, predictor->elapsed_ns),
					      .steps = { step->name }, .nr_steps = 1 },
			    findings);
	}
}

void remedies_find(struct predictor *predictor, const struct names *names, finding_vec *findings)
{
	try_resources(predictor, findings);
	try_starting_earlier(predictor, findings);
	try_unread(predictor, findings);
	try_probes(predictor, names, findings);
	try_speedups(predictor, findings);
}
