// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/build/speedups.h"

/* So many are simulated by wall time, which counts on busy CPUs, and so many by critical time. */
#define NR_TRIED 5
/* A process is critical if its slack is under this part of its length. */
#define LITTLE_SLACK 0.1
/* A command that lasts for this part of the scope is the whole of it. */
#define MOST 0.8

typedef VEC(struct step_sum) step_sum_vec;

static u32 name_of(const struct jobs *jobs, u32 process)
{
	return jobs->steps->all.at[jobs->processes.at[process].step].name;
}

/* It is no advice to make the whole build faster, or the script that runs it. */
static bool is_a_part(const struct jobs *jobs, u32 index, u64 driven_ns)
{
	const struct process *process = &jobs->processes.at[index];

	return jobs->steps->all.at[process->step].kind != STEP_DRIVER && !process->driver &&
	       driven_ns <= process_length(process) / 2 &&
	       (process->parent ||
		ratio(process_length(process), process_length(jobs->processes.at)) < MOST);
}

static void add_up(const struct predictor *predictor, step_sum_vec *sums)
{
	const struct jobs *jobs = &predictor->graph.jobs;
	size_t count = jobs->processes.count;
	auto_free struct step_sum *trees = xcalloc_array(count, sizeof(*trees));
	auto_free u64 *driven_ns = xcalloc_array(count, sizeof(u64));

	for (u32 index = count; --index;) {
		const struct process *process = &jobs->processes.at[index];
		struct step_sum *tree = &trees[index], *above = &trees[process->parent], *sum;
		bool is_top =
			!process->parent || name_of(jobs, process->parent) != name_of(jobs, index);
		u32 name = name_of(jobs, index);

		above->cpu_ns += tree->cpu_ns += process->cpu_ns;
		above->wall_ns += tree->wall_ns += process->wall_ns;
		above->idle_ns += tree->idle_ns += process->idle_ns;
		driven_ns[process->parent] +=
			process->driver ? process_length(process) : driven_ns[index];
		if (!is_top || !is_a_part(jobs, index, driven_ns[index]))
			continue;
		sum = vec_slot(sums, name);
		sum->name = name;
		sum->length_ns += process_length(process);
		if (ratio(predictor->slack_ns[index], process_length(process)) < LITTLE_SLACK)
			sum->critical_ns += process_length(process);
		sum->cpu_ns += tree->cpu_ns;
		sum->wall_ns += tree->wall_ns;
		sum->idle_ns += tree->idle_ns;
	}
}

static int by_wall_time(const void *left, const void *right)
{
	const struct step_sum *a = left, *b = right;

	return COMPARE(b->wall_ns + b->idle_ns, a->wall_ns + a->idle_ns) ?:
									   COMPARE(a->name, b->name);
}

static int by_critical_time(const void *left, const void *right)
{
	const struct step_sum *a = left, *b = right;

	return COMPARE(b->critical_ns, a->critical_ns) ?: by_wall_time(a, b);
}

static void choose_candidates(step_sum_vec *sums, u64 least_ns)
{
	size_t kept = 0;

	vec_for_each(sum, sums)
		if (sum->length_ns && sum->length_ns - sum->length_ns / SPEEDUP_FACTOR >= least_ns)
			sums->at[kept++] = *sum;
	sums->count = kept;
	vec_sort(sums, by_wall_time);
	if (kept > NR_TRIED)
		qsort(sums->at + NR_TRIED, kept - NR_TRIED, sizeof(*sums->at), by_critical_time);
	sums->count = MIN(kept, 2 * NR_TRIED);
}

static void speed_up(const struct jobs *jobs, u32 name, struct pace *paces)
{
	const struct pace faster = { 1.0F / SPEEDUP_FACTOR, 1.0F / SPEEDUP_FACTOR };

	for (u32 index = 1; index < jobs->processes.count; index++)
		paces[index] = name_of(jobs, index) == name ?
				       faster :
				       paces[jobs->processes.at[index].parent];
}

static int soonest_first(const void *left, const void *right)
{
	const struct speedup *a = left, *b = right;

	return COMPARE(a->prediction.elapsed_ns, b->prediction.elapsed_ns) ?:
		       by_wall_time(&a->step, &b->step);
}

struct speedups speedups_find(struct predictor *predictor, u64 least_ns)
{
	auto_free struct pace *paces = predictor_paces_create(predictor);
	struct question question = { .paces = paces };
	struct speedup tried[2 * NR_TRIED];
	struct speedups best = {};
	step_sum_vec sums = {};

	if (predictor_is_sound(predictor))
		add_up(predictor, &sums);
	choose_candidates(&sums, least_ns);
	for (size_t i = 0; i < sums.count; i++) {
		speed_up(&predictor->graph.jobs, sums.at[i].name, paces);
		tried[i] = (struct speedup){ .step = sums.at[i] };
		tried[i].prediction.elapsed_ns = predictor_estimate(predictor, &question);
	}
	qsort(tried, sums.count, sizeof(*tried), soonest_first);
	for (size_t i = 0; i < MIN(sums.count, MAX_SPEEDUPS); i++) {
		if (tried[i].prediction.elapsed_ns + least_ns > predictor->elapsed_ns)
			break;
		speed_up(&predictor->graph.jobs, tried[i].step.name, paces);
		best.at[best.count++] =
			(struct speedup){ tried[i].step, predictor_predict(predictor, &question),
					  predictor->elapsed_ns - tried[i].prediction.elapsed_ns };
	}
	vec_deinit(&sums);
	return best;
}
