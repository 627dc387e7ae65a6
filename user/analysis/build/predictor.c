// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/build/caveats.h"

/* Two runs of one build differ by about this much. */
#define NOISE 0.03
/* CPUs slow each other down, through shared caches, cores and power. */
#define CROWDING 1.15
#define FITTING_STEPS 10
#define SHORTEST_FITTED 1e7 /* nanoseconds */
#define LEAST_CPUS 0.01
#define MAX_NS 1e19

static double replay(const struct predictor *predictor, double cpus, double *delay_ns)
{
	struct scenario scenario = { cpus, .certainty = LIKELY };
	struct outcome outcome = simulate(&predictor->graph, &scenario, NULL);

	*delay_ns = outcome.delay_ns;
	return outcome.elapsed_ns;
}

/* Returns the time for which its threads were ready without a CPU. */
static double schedule_replay(struct predictor *predictor)
{
	struct scenario scenario = { predictor->cpus_got, .certainty = LIKELY };
	struct outcome outcome;

	schedule_deinit(&predictor->schedule);
	outcome = simulate(&predictor->graph, &scenario, &predictor->schedule);
	predictor->replay_ns = outcome.elapsed_ns;
	predictor->error = predictor->replay_ns / (double)MAX(predictor->elapsed_ns, 1) - 1;
	return outcome.delay_ns;
}

/*
 * Other work may have taken some of the CPUs. Their number is fitted to the time that threads were
 * ready without one, and not to the elapsed time, so that the replay's error is still a check.
 */
static void fit_cpus(struct predictor *predictor, double delay)
{
	double low = LEAST_CPUS, high = predictor->cpus_got, wanted = 0, elapsed = 0;

	vec_for_each(process, &predictor->graph.jobs.processes)
		wanted += (double)process->delay_ns;
	if (delay >= wanted)
		return;
	for (int step = 0; step < FITTING_STEPS; step++) {
		double middle = sqrt(low * high);

		elapsed = replay(predictor, middle, &delay);
		*(delay > wanted ? &low : &high) = middle;
	}
	if (fabs(elapsed / (double)predictor->elapsed_ns - 1) >= fabs(predictor->error))
		return;
	predictor->cpus_got = sqrt(low * high);
	schedule_replay(predictor);
}

/* Other work comes and goes, so a question about the same conditions takes each phase's own. */
static void fit_phases(struct predictor *predictor)
{
	const struct build_graph *graph = &predictor->graph;

	predictor->slowdowns = xcalloc_array(graph->phases.all.count, sizeof(float));
	for (size_t index = 0; index < graph->phases.all.count; index++) {
		const struct scheduled *times = &predictor->schedule.of_phase[index];
		const struct phase *phase = &graph->phases.all.at[index];
		double ran = (double)(phase->end - phase->resumed) - (double)phase->blocked_ns;
		double replayed = times->end - times->start - (double)phase->blocked_ns;

		predictor->slowdowns[index] = phase->job || MIN(ran, replayed) < SHORTEST_FITTED ?
						      1 :
						      (float)(ran / replayed);
	}
}

/* Those of the pool whose jobs took longest. */
static u32 recorded_jobs(const struct jobs *jobs)
{
	auto_free u64 *lengths = xcalloc_array(jobs->pools.count, sizeof(u64));
	u32 longest = 0;

	for (u32 job = 1; job < jobs->all.count; job++) {
		u32 pool = job_driver(jobs, job)->pool;

		lengths[pool] += process_length(job_process(jobs, job));
		longest = lengths[pool] > lengths[longest] ? pool : longest;
	}
	return jobs->pools.at[longest].slots;
}

static void predictor_init(struct predictor *predictor, struct names *names, u32 scope)
{
	const struct jobs *jobs = &predictor->graph.jobs;
	double delay_ns;

	build_graph_init(&predictor->graph, names, scope);
	predictor->elapsed_ns = build_graph_scope(&predictor->graph)->elapsed_ns;
	predictor->cpus = (u32)ceil(jobs->cpus);
	predictor->cpus_got = jobs->cpus;
	predictor->jobs = recorded_jobs(jobs);
	delay_ns = schedule_replay(predictor);
	if (predictor->error < -NOISE && predictor->elapsed_ns)
		fit_cpus(predictor, delay_ns);
	if (predictor->cpus_got < jobs->cpus)
		fit_phases(predictor);
	predictor->slack_ns = slack_create(&predictor->graph, &predictor->schedule);
	predictor->caveats = caveats_find(predictor);
}

struct predictor *predictors_create(struct selection *selection)
{
	struct predictor *predictors;

	if (selection->scopes.count > MAX_GRAPHS || selection->rec->weights == WEIGHTS_CPU)
		return NULL;
	predictors = xcalloc_array(selection->scopes.count, sizeof(*predictors));
	for (u32 place = 0; place < selection->scopes.count; place++)
		predictor_init(&predictors[place], &selection->names, selection->scopes.at[place]);
	return predictors;
}

void predictors_destroy(struct predictor *predictors, const struct selection *selection)
{
	for (u32 place = 0; predictors && place < selection->scopes.count; place++) {
		build_graph_deinit(&predictors[place].graph);
		schedule_deinit(&predictors[place].schedule);
		free(predictors[place].slack_ns);
		free(predictors[place].slowdowns);
	}
	free(predictors);
}

u64 *predictors_slack_create(const struct predictor *predictors, struct selection *selection)
{
	const struct steps *steps = names_steps(&selection->names);
	u64 *slack = xcalloc_array(steps->all.count, sizeof(u64));

	memset(slack, 0xff, steps->all.count * sizeof(u64));
	for (u32 place = 0; predictors && place < selection->scopes.count; place++) {
		const struct predictor *predictor = &predictors[place];

		for (u32 program = 1;
		     predictor_is_sound(predictor) && program < steps->programs.all.count;
		     program++) {
			u32 process = predictor->graph.jobs.process_of[program];
			u64 *least = &slack[steps->of_program[program]];

			if (process)
				*least = MIN(*least, predictor->slack_ns[process]);
		}
	}
	return slack;
}

struct pace *predictor_paces_create(const struct predictor *predictor)
{
	size_t count = predictor->graph.jobs.processes.count;
	struct pace *paces = xcalloc_array(count, sizeof(*paces));

	for (size_t i = 0; i < count; i++)
		paces[i] = (struct pace){ 1, 1 };
	return paces;
}

static bool keeps_resources(const struct predictor *predictor, const struct question *question)
{
	return (!question->cpus || question->cpus == predictor->cpus_got) &&
	       (!question->jobs || question->jobs == predictor->jobs);
}

/*
 * The certain edges give the low end, and the possible ones the high end. Each result is corrected by
 * what its replay misses, so that a change of nothing gives the recorded time. A faster step is not
 * taken to shorten the time that the graph cannot explain.
 */
static struct outcome answer(struct predictor *predictor, const struct question *question,
			     enum certainty certainty)
{
	struct scenario as_recorded = { predictor->cpus_got, .certainty = certainty };
	struct scenario scenario = { question->cpus ?: predictor->cpus_got,
				     question->jobs,
				     certainty,
				     .paces = question->paces,
				     question->ranks,
				     question->released };
	u32 side_by_side =
		MIN(question->cpus ?: predictor->cpus, question->jobs ?: predictor->jobs);
	bool same = keeps_resources(predictor, question);
	double *replay_ns = same ? &predictor->unchanged_ns[certainty] : &predictor->replay_ns;
	struct outcome outcome, best;

	as_recorded.slowdowns = scenario.slowdowns = same ? predictor->slowdowns : NULL;
	scenario.widest = certainty == CERTAIN && question->cpus > predictor->cpus;
	if (certainty == POSSIBLE && side_by_side > MIN(predictor->cpus, predictor->jobs))
		scenario.slowdown = CROWDING;
	if (certainty == CERTAIN && side_by_side < MIN(predictor->cpus, predictor->jobs))
		scenario.slowdown = 1 / CROWDING;
	outcome = simulate(&predictor->graph, &scenario, NULL);
	if (question->best_order) {
		auto_free double *ranks =
			best_ranks_create(&predictor->graph, &predictor->schedule, question->paces);

		scenario.ranks = ranks;
		best = simulate(&predictor->graph, &scenario, NULL);
		outcome = best.elapsed_ns < outcome.elapsed_ns ? best : outcome;
	}
	if (same && *replay_ns <= 0)
		*replay_ns = simulate(&predictor->graph, &as_recorded, NULL).elapsed_ns;
	if (same && *replay_ns < (double)predictor->elapsed_ns)
		outcome.elapsed_ns += (double)predictor->elapsed_ns - *replay_ns;
	else if (*replay_ns > 0)
		outcome.elapsed_ns *= (double)predictor->elapsed_ns / *replay_ns;
	return outcome;
}

static u64 whole_ns(double ns)
{
	return (u64)MIN(MAX(ns + 0.5, 0), MAX_NS);
}

u64 predictor_estimate(struct predictor *predictor, const struct question *question)
{
	return whole_ns(answer(predictor, question, LIKELY).elapsed_ns);
}

/* Without a graph to trust, all that is known is how much work there was. */
static void widen(const struct predictor *predictor, const struct question *question, double *ns)
{
	double recorded = (double)predictor->elapsed_ns, changed = recorded - question->gain_ns;
	double cpus = question->cpus ?: predictor->cpus_got;
	double least = (double)build_graph_scope(&predictor->graph)->cpu_ns / cpus;
	double fewer =
		MAX(predictor->cpus_got / cpus, (double)MIN(predictor->jobs, FORMAT_MAX_LEVELS) /
							(question->jobs ?: predictor->jobs));

	ns[LIKELY] = keeps_resources(predictor, question) ? changed : MAX(ns[LIKELY], least);
	if (!keeps_resources(predictor, question))
		ns[CERTAIN] = MIN(ns[CERTAIN], least * changed / MAX(recorded, 1));
	ns[POSSIBLE] = MAX(ns[POSSIBLE], MAX(recorded, changed) * MAX(fewer, 1));
}

static struct prediction with_range(struct predictor *predictor, const struct question *question,
				    struct outcome likely)
{
	double margin = MIN(fabs(predictor->error), 1) + NOISE;
	double ns[NR_CERTAINTIES] = { answer(predictor, question, CERTAIN).elapsed_ns,
				      likely.elapsed_ns,
				      answer(predictor, question, POSSIBLE).elapsed_ns };
	bool is_sound = predictor_is_sound(predictor);
	double worst;

	if (!is_sound)
		widen(predictor, question, ns);
	worst = MAX(MAX(ns[CERTAIN], ns[LIKELY]), ns[POSSIBLE]);
	return (struct prediction){
		.cpus = question->cpus ?: predictor->cpus,
		.jobs = question->jobs ?: predictor->jobs,
		.elapsed_ns = whole_ns(ns[LIKELY]),
		.low_ns = whole_ns(MIN(MIN(ns[CERTAIN], ns[LIKELY]), ns[POSSIBLE]) / (1 + margin)),
		.high_ns = whole_ns(worst * (1 + margin)),
		.worst_ns = whole_ns(worst),
		.peak_rss_bytes = is_sound ? likely.peak_rss_bytes : 0,
		.speedup = ratio(predictor->elapsed_ns, whole_ns(ns[LIKELY])),
		.is_vague = !is_sound || (predictor_has(predictor, CAVEAT_NO_FILES) &&
					  !keeps_resources(predictor, question)),
	};
}

struct prediction predictor_predict(struct predictor *predictor, const struct question *question)
{
	return with_range(predictor, question, answer(predictor, question, LIKELY));
}

bool predictor_predict_saving(struct predictor *predictor, const struct question *question,
			      u64 least_ns, struct prediction *prediction)
{
	struct outcome likely = answer(predictor, question, LIKELY);

	if (whole_ns(likely.elapsed_ns) + least_ns > predictor->elapsed_ns)
		return false;
	*prediction = with_range(predictor, question, likely);
	return true;
}
