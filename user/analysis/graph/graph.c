// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/demand.h"
#include "analysis/graph/graph.h"
#include "analysis/graph/pipelines.h"

struct loose_edge {
	u32 from;
	struct edge edge;
};

struct builder {
	struct build_graph *graph;
	VEC(struct loose_edge) edges;
	/* By job: a phase. At NO_BARRIER it is the job's own end. 0 if the barrier is still empty. */
	u32 (*ends)[NR_BARRIERS];
};

static void connect(struct builder *builder, u32 from, u32 to)
{
	*vec_push(&builder->edges) = (struct loose_edge){ from, { .to = to } };
}

static u32 add_meeting(struct builder *builder, u32 a, u32 b)
{
	u32 index = builder->graph->phases.all.count;

	*vec_push(&builder->graph->phases.all) = (struct phase){ .width = 1, .widest = 1 };
	connect(builder, a, index);
	connect(builder, b, index);
	return index;
}

/* A driver's phases that start jobs do not wait for one another. */
static void connect_process(struct builder *builder, u32 process)
{
	const struct phases *phases = &builder->graph->phases;
	const struct phase_span *span = &phases->of_process[process];
	u32 before = span->first;

	if (process) {
		connect(builder, span->started_by, span->first);
		connect(builder, span->last, span->joined_by);
	}
	for (u32 index = span->first + 1; index <= span->last; index++) {
		connect(builder, before, index);
		before = phases->all.at[index].job ? before : index;
	}
}

/* A crate that started on another's metadata can be linked only once that has ended too. */
static void find_ends(struct builder *builder)
{
	const struct build_graph *graph = builder->graph;

	for (u32 job = 1; job < graph->jobs.all.count; job++) {
		u32 *end = &builder->ends[job][NO_BARRIER];

		*end = graph->phases.of_process[graph->jobs.all.at[job].process].last;
		dependency_for_each(dependency, &graph->dependencies, job)
			if (dependency->writer && job_driver(&graph->jobs, job)->rule->names_inputs)
				*end = add_meeting(builder, *end,
						   builder->ends[dependency->on][NO_BARRIER]);
	}
}

static void add_barriers(struct builder *builder)
{
	const struct build_graph *graph = builder->graph;
	const struct jobs *jobs = &graph->jobs;
	auto_free u32 *latest = xcalloc_array(jobs->drivers.count, sizeof(u32)); /* a job */
	job_event_vec events = {};

	jobs_list_events(jobs, &events);
	vec_for_each(event, &events) {
		const struct job *job = &jobs->all.at[event->job];
		u32 end = graph->phases.of_process[job->process].last;

		for (int barrier = BARRIER_OF_ALL; event->is_end && barrier < NR_BARRIERS;
		     barrier++) {
			u32 so_far = builder->ends[latest[job->driver]][barrier];

			if (graph->dependencies.of_job[event->job].sorts & 1 << barrier)
				so_far = so_far ? add_meeting(builder, so_far, end) : end;
			builder->ends[event->job][barrier] = so_far;
		}
		if (event->is_end)
			latest[job->driver] = event->job;
	}
	vec_deinit(&events);
}

static void connect_jobs(struct builder *builder)
{
	const struct build_graph *graph = builder->graph;

	vec_for_each(dependency, &graph->dependencies.all) {
		u32 process = graph->jobs.all.at[dependency->job].process;
		u32 from = builder->ends[dependency->on][dependency->barrier];

		if (dependency->writer && !graph->jobs.processes.at[dependency->writer].driver)
			from = phases_find(&graph->phases, dependency->writer, dependency->time);
		if (from)
			*vec_push(&builder->edges) = (struct loose_edge){
				from,
				{ graph->phases.of_process[process].started_by,
				  dependency->certainty, dependency->kind == AFTER_HELD_BACK },
			};
	}
}

static void sort_edges(struct builder *builder)
{
	struct build_graph *graph = builder->graph;
	size_t count = graph->phases.all.count;

	graph->first_edge = xcalloc_array(count + 1, sizeof(u32));
	graph->edges = xcalloc_array(builder->edges.count, sizeof(struct edge));
	vec_for_each(loose, &builder->edges)
		graph->first_edge[loose->from]++;
	for (size_t i = 0; i < count; i++)
		graph->first_edge[i + 1] += graph->first_edge[i];
	for (size_t i = builder->edges.count; i--;)
		graph->edges[--graph->first_edge[builder->edges.at[i].from]] =
			builder->edges.at[i].edge;
}

void build_graph_init(struct build_graph *graph, struct names *names, u32 scope)
{
	struct builder builder = { .graph = graph };

	*graph = (struct build_graph){};
	jobs_init(&graph->jobs, names->rec, names_steps(names), scope);
	dependencies_init(&graph->dependencies, &graph->jobs, &names->texts);
	phases_init(&graph->phases, &graph->jobs, &graph->dependencies);
	graph->threads_take_slots = demand_find(&graph->phases, &graph->jobs);
	pipelines_discount(&graph->phases, &graph->jobs);
	builder.ends = xcalloc_array(graph->jobs.all.count, sizeof(*builder.ends));
	for (u32 process = 0; process < graph->jobs.processes.count; process++)
		connect_process(&builder, process);
	find_ends(&builder);
	add_barriers(&builder);
	connect_jobs(&builder);
	sort_edges(&builder);
	free(builder.ends);
	vec_deinit(&builder.edges);
}

void build_graph_deinit(struct build_graph *graph)
{
	phases_deinit(&graph->phases);
	dependencies_deinit(&graph->dependencies);
	jobs_deinit(&graph->jobs);
	free(graph->edges);
	free(graph->first_edge);
}
