// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/build/forecast.h"

/* By default the CPUs double up to this, or past the recorded number. */
#define USUAL_CPUS 64
#define LEAST_SPEEDUP 0.01

static void add_row(struct forecast *forecast, struct predictor *predictor,
		    const struct forecast_options *options, struct question question, u32 cpus)
{
	question.cpus = question.jobs = cpus;
	for (size_t i = 0; i < MAX(options->jobs.count, 1); i++) {
		question.jobs = options->jobs.count ? options->jobs.at[i] : cpus;
		*vec_push(&forecast->predictions) = predictor_predict(predictor, &question);
	}
}

void forecast_init(struct forecast *forecast, struct predictor *predictor,
		   const struct forecast_options *options, const struct estimate *estimate)
{
	struct question question = estimate ? estimate->question : (struct question){};
	bool is_changed = estimate || options->best_order;

	*forecast = (struct forecast){ .predictor = predictor };
	question.best_order = options->best_order;
	vec_for_each(cpus, &options->cpus)
		add_row(forecast, predictor, options, question, *cpus);
	if (!options->cpus.count && (options->jobs.count || is_changed))
		add_row(forecast, predictor, options, question, 0);
	else if (!options->cpus.count)
		for (u32 cpus = 1; cpus <= MAX(USUAL_CPUS, 2 * predictor->cpus); cpus *= 2)
			add_row(forecast, predictor, options, question, cpus);
	if (!is_changed)
		forecast->speedups = speedups_find(
			predictor, (u64)(LEAST_SPEEDUP * (double)predictor->elapsed_ns) + 1);
}

void forecast_deinit(struct forecast *forecast)
{
	vec_deinit(&forecast->predictions);
}
