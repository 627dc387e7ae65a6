// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/graph/simulator.h"
#include "util/heap.h"

#define STARTED (~0U)

struct driver_state {
	item_heap ready; /* of phases; one that has started stays in it, and in its pool's */
	u32 live;
	u32 launching; /* the latest phase that it gave a slot, + 1, until that has ended */
};

struct pool_state {
	item_heap ready;
	u32 tokens; /* that are free */
};

struct simulation {
	const struct build_graph *graph;
	const struct scenario *scenario;
	const struct phase *phases;
	struct schedule *schedule;
	u32 *pending;	  /* by phase: the edges that it still waits for, or STARTED */
	u32 *next_launch; /* by job: the phase that waits for its driver to have started it */
	struct driver_state *drivers;
	struct pool_state *pools;
	u32_vec ended;	    /* phases whose edges have yet to be followed */
	u32_vec stirred;    /* drivers that may be able to start a job */
	u32 freed_by;	    /* the latest phase that gave up a slot at this moment, + 1 */
	item_heap running;  /* by the progress at which they finish */
	item_heap sleeping; /* by time */
	double now;
	double progress; /* the CPU time that a thread would have had by now, were it always ready */
	double threads;	 /* that are ready */
	double cpus;
	double most_width;
	u64 rss_bytes;
	struct outcome outcome;
};

static struct pace pace_of(const struct simulation *sim, const struct phase *phase)
{
	return sim->scenario->paces ? sim->scenario->paces[phase->process] : (struct pace){ 1, 1 };
}

static double width_of(const struct simulation *sim, const struct phase *phase)
{
	return MIN(sim->scenario->widest ? phase->widest : phase->width,
		   MAX(sim->most_width, phase->width));
}

static void block(struct simulation *sim, u32 index)
{
	double ns =
		(double)sim->phases[index].blocked_ns * pace_of(sim, &sim->phases[index]).blocked;

	if (ns > 0)
		heap_push(&sim->sleeping, sim->now + ns, index);
	else
		*vec_push(&sim->ended) = index;
}

static void run(struct simulation *sim, u32 index)
{
	const struct phase *phase = &sim->phases[index];
	double ns =
		(double)phase->cpu_ns * pace_of(sim, phase).cpu * (sim->scenario->slowdown ?: 1);

	if (sim->scenario->slowdowns)
		ns *= sim->scenario->slowdowns[index];
	if (sim->schedule)
		sim->schedule->of_phase[index].start = sim->now;
	if (phase->is_first) {
		sim->rss_bytes += sim->graph->jobs.processes.at[phase->process].max_rss_bytes;
		sim->outcome.peak_rss_bytes = MAX(sim->outcome.peak_rss_bytes, sim->rss_bytes);
	}
	if (ns <= 0) {
		block(sim, index);
		return;
	}
	sim->threads += width_of(sim, phase);
	heap_push(&sim->running, sim->progress + ns / width_of(sim, phase), index);
}

/* A driver with one thread starts one job at a time. */
static void launch(struct simulation *sim, u32 index)
{
	const struct jobs *jobs = &sim->graph->jobs;
	u32 job = sim->phases[index].job;
	struct driver_state *driver = &sim->drivers[jobs->all.at[job].driver];
	u32 before = driver->launching;

	sim->pending[index] = STARTED;
	sim->pools[job_driver(jobs, job)->pool].tokens -= driver->live++ > 0;
	if (sim->schedule)
		sim->schedule->of_phase[index].slot_from = sim->freed_by;
	if (jobs->processes.at[sim->phases[index].process].nr_threads == 1)
		driver->launching = index + 1;
	if (before)
		sim->next_launch[sim->phases[before - 1].job] = index;
	else
		run(sim, index);
}

static bool launch_first(struct simulation *sim, item_heap *ready)
{
	while (ready->count) {
		u32 index = heap_pop(ready);

		if (sim->pending[index] != STARTED) {
			launch(sim, index);
			return true;
		}
	}
	return false;
}

static void fill_slots(struct simulation *sim)
{
	vec_for_each(index, &sim->stirred)
		if (!sim->drivers[*index].live)
			launch_first(sim, &sim->drivers[*index].ready);
	vec_for_each(index, &sim->stirred) {
		struct pool_state *pool = &sim->pools[sim->graph->jobs.drivers.at[*index].pool];

		while (pool->tokens && launch_first(sim, &pool->ready))
			;
	}
	sim->stirred.count = 0;
	sim->freed_by = 0;
}

static void make_ready(struct simulation *sim, u32 index)
{
	const struct jobs *jobs = &sim->graph->jobs;
	u32 job = sim->phases[index].job, driver = jobs->all.at[job].driver;
	double rank;

	if (!job) {
		run(sim, index);
		return;
	}
	rank = sim->scenario->ranks ? sim->scenario->ranks[job] : job;
	heap_push(&sim->drivers[driver].ready, rank, index);
	heap_push(&sim->pools[jobs->drivers.at[driver].pool].ready, rank, index);
	*vec_push(&sim->stirred) = driver;
}

static bool takes(const struct simulation *sim, const struct edge *edge)
{
	const bool *released = sim->scenario->released;

	return edge->certainty <= sim->scenario->certainty &&
	       !(edge->is_held_back && released && released[sim->phases[edge->to].job]);
}

static void end_process(struct simulation *sim, u32 index)
{
	const struct jobs *jobs = &sim->graph->jobs;
	u32 process = sim->phases[index].process, job = jobs_started_by(jobs, process);

	sim->rss_bytes -= jobs->processes.at[process].max_rss_bytes;
	if (!job)
		return;
	sim->pools[job_driver(jobs, job)->pool].tokens +=
		--sim->drivers[jobs->all.at[job].driver].live > 0;
	*vec_push(&sim->stirred) = jobs->all.at[job].driver;
	sim->freed_by = index + 1;
}

static void end_phase(struct simulation *sim, u32 index)
{
	const struct phase *phase = &sim->phases[index];

	if (sim->schedule) {
		sim->schedule->of_phase[index].end = sim->now;
		*vec_push(&sim->schedule->order) = index;
	}
	if (phase->is_last)
		end_process(sim, index);
	if (phase->job && sim->next_launch[phase->job])
		run(sim, sim->next_launch[phase->job]);
	else if (phase->job)
		sim->drivers[sim->graph->jobs.all.at[phase->job].driver].launching = 0;
	edge_for_each(edge, sim->graph, index)
		if (takes(sim, edge) && !--sim->pending[edge->to])
			make_ready(sim, edge->to);
}

/* Moves on to when the next phase finishes its CPU work, or wakes. */
static void advance(struct simulation *sim)
{
	double rate = sim->threads > sim->cpus ? sim->cpus / sim->threads : 1;
	double to_run =
		sim->running.count ? (sim->running.at->key - sim->progress) / rate : INFINITY;
	double to_wake = sim->sleeping.count ? sim->sleeping.at->key - sim->now : INFINITY;
	double step = MAX(MIN(to_run, to_wake), 0);
	u32 index;

	sim->now += step;
	sim->progress += step * rate;
	sim->outcome.delay_ns += step * sim->threads * (1 - rate);
	if (!sim->running.count || to_wake < to_run) {
		*vec_push(&sim->ended) = heap_pop(&sim->sleeping);
		return;
	}
	index = heap_pop(&sim->running);
	sim->threads = sim->running.count ? sim->threads - width_of(sim, &sim->phases[index]) : 0;
	block(sim, index);
}

static void set_up(struct simulation *sim)
{
	const struct build_graph *graph = sim->graph;
	const struct edge *end = graph->edges + graph->first_edge[graph->phases.all.count];
	u32 most_slots = 0;

	for (const struct edge *edge = graph->edges; edge < end; edge++)
		sim->pending[edge->to] += takes(sim, edge);
	for (u32 index = 1; index < graph->jobs.pools.count; index++) {
		const struct pool *pool = &graph->jobs.pools.at[index];
		u32 slots = pool->is_fixed ? pool->slots : sim->scenario->slots ?: pool->slots;

		sim->pools[index].tokens = slots - 1;
		most_slots = MAX(most_slots, slots);
	}
	sim->cpus = sim->scenario->cpus;
	if (graph->threads_take_slots && most_slots)
		sim->cpus = MIN(sim->cpus, most_slots);
	sim->most_width = sim->cpus;
}

struct outcome simulate(const struct build_graph *graph, const struct scenario *scenario,
			struct schedule *schedule)
{
	const struct jobs *jobs = &graph->jobs;
	auto_free u32 *pending = xcalloc_array(graph->phases.all.count, sizeof(u32));
	auto_free u32 *next_launch = xcalloc_array(jobs->all.count, sizeof(u32));
	auto_free struct driver_state *drivers =
		xcalloc_array(jobs->drivers.count, sizeof(*drivers));
	auto_free struct pool_state *pools = xcalloc_array(jobs->pools.count, sizeof(*pools));
	struct simulation sim = { graph,       scenario, graph->phases.all.at, schedule, pending,
				  next_launch, drivers,	 .pools = pools };

	if (schedule)
		*schedule =
			(struct schedule){ .of_phase = xcalloc_array(graph->phases.all.count,
								     sizeof(struct scheduled)) };
	set_up(&sim);
	run(&sim, 0);
	while (sim.ended.count || sim.stirred.count || sim.running.count || sim.sleeping.count) {
		if (sim.ended.count)
			end_phase(&sim, sim.ended.at[--sim.ended.count]);
		else if (sim.stirred.count)
			fill_slots(&sim);
		else
			advance(&sim);
	}
	sim.outcome.elapsed_ns = sim.now;
	for (u32 index = 0; index < jobs->drivers.count; index++)
		vec_deinit(&drivers[index].ready);
	for (u32 index = 0; index < jobs->pools.count; index++)
		vec_deinit(&pools[index].ready);
	vec_deinit(&sim.ended);
	vec_deinit(&sim.stirred);
	vec_deinit(&sim.running);
	vec_deinit(&sim.sleeping);
	return sim.outcome;
}

void schedule_deinit(struct schedule *schedule)
{
	vec_deinit(&schedule->order);
	free(schedule->of_phase);
}
