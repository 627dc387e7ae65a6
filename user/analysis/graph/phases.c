// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/phases.h"

/* A sampled process is also cut at even steps, since its width can change as it goes. */
#define SHORTEST_SLICE (50 * NS_PER_MS)
#define MOST_SLICES 64

struct write {
	u32 process;
	u64 time;
};

struct cutter {
	struct phases *phases;
	const struct jobs *jobs;
	VEC(struct write) writes; /* that another job waited for; in order */
	size_t next_write;
	job_event_vec events;
	/* Of the process in hand. */
	u32 process;
	u64 resumed;
	u64 slice_ns; /* or 0 */
	u32 live;
};

static int compare_writes(const void *left, const void *right)
{
	const struct write *a = left, *b = right;

	return COMPARE(a->process, b->process) ?: COMPARE(a->time, b->time);
}

static struct phase *add_phase(struct cutter *cutter, u64 end, bool waiting)
{
	struct phase *phase = vec_push(&cutter->phases->all);

	*phase = (struct phase){ .resumed = waiting ? end : cutter->resumed,
				 .end = end,
				 .width = 1,
				 .widest = 1,
				 .process = cutter->process };
	cutter->resumed = end;
	return phase;
}

static void add_slices(struct cutter *cutter, u64 until, bool waiting)
{
	while (cutter->slice_ns && cutter->resumed + cutter->slice_ns * 3 / 2 < until)
		add_phase(cutter, cutter->resumed + cutter->slice_ns, waiting);
}

/* Makes the cuts that come before @time. */
static void advance(struct cutter *cutter, u64 time, bool waiting)
{
	for (; cutter->next_write < cutter->writes.count; cutter->next_write++) {
		const struct write *write = &cutter->writes.at[cutter->next_write];

		if (write->process != cutter->process || write->time > time)
			break;
		add_slices(cutter, write->time, false);
		if (write->time > cutter->resumed &&
		    !cutter->jobs->processes.at[write->process].driver)
			add_phase(cutter, write->time, false);
	}
	add_slices(cutter, time, waiting);
}

static void take_start(struct cutter *cutter, u32 child, u64 time)
{
	const struct jobs *jobs = cutter->jobs;
	u32 job = jobs_started_by(jobs, child);
	struct phase *phase;

	/* What comes before a driver's first job comes before all of them. */
	if (job && job_driver(jobs, job)->first_job == job)
		add_phase(cutter, time, false);
	phase = add_phase(cutter, time, false);
	phase->job = job;
	phase->in_company = job && cutter->live;
	cutter->phases->of_process[child].started_by = phase - cutter->phases->all.at;
	cutter->live++;
}

static void take_end(struct cutter *cutter, u32 child, u64 time)
{
	if (cutter->slice_ns)
		add_phase(cutter, time, true);
	cutter->resumed = time;
	cutter->phases->of_process[child].joined_by = cutter->phases->all.count;
	cutter->live--;
}

/* Whether it has several threads, or worked for longer than the times between its children. */
static bool needs_samples(const struct cutter *cutter, const struct process *process)
{
	u64 own = 0, since = process->start;

	if (process->cpu_ns < SHORTEST_SLICE || process->nr_threads > 1)
		return process->cpu_ns >= SHORTEST_SLICE;
	vec_for_each(event, &cutter->events) {
		own += event->is_end ? 0 : event->time - since;
		since = event->time;
	}
	own += process->end - since;
	return !process->driver && process->cpu_ns > own + process_length(process) / 10;
}

static void cut_process(struct cutter *cutter, u32 index)
{
	const struct process *process = &cutter->jobs->processes.at[index];
	struct phases *phases = cutter->phases;
	struct phase_span *span = &phases->of_process[index];

	jobs_list_children(cutter->jobs, index, &cutter->events);
	span->first = phases->all.count;
	span->is_sampled = needs_samples(cutter, process);
	cutter->process = index;
	cutter->resumed = process->start;
	cutter->slice_ns = span->is_sampled && !process->driver ?
				   MAX(process_length(process) / MOST_SLICES, SHORTEST_SLICE) :
				   0;
	vec_for_each(event, &cutter->events) {
		advance(cutter, event->time, event->is_end);
		(event->is_end ? take_end : take_start)(cutter, event->job, event->time);
	}
	advance(cutter, process->end, false);
	span->last = phases->all.count;
	add_phase(cutter, process->end, false)->is_last = true;
	phases->all.at[span->first].is_first = true;
	process_for_each_child(child, cutter->jobs, index)
		if (jobs_started_by(cutter->jobs, child))
			phases->of_process[child].joined_by = span->last;
}

void phases_init(struct phases *phases, const struct jobs *jobs,
		 const struct dependencies *dependencies)
{
	struct cutter cutter = { phases, .jobs = jobs };

	*phases = (struct phases){ .of_process = xcalloc_array(jobs->processes.count,
							       sizeof(struct phase_span)) };
	vec_for_each(dependency, &dependencies->all)
		if (dependency->writer)
			*vec_push(&cutter.writes) =
				(struct write){ dependency->writer, dependency->time };
	vec_sort(&cutter.writes, compare_writes);
	for (u32 index = 0; index < jobs->processes.count; index++)
		cut_process(&cutter, index);
	vec_deinit(&cutter.writes);
	vec_deinit(&cutter.events);
}

void phases_deinit(struct phases *phases)
{
	vec_deinit(&phases->all);
	free(phases->of_process);
}

u32 phases_find(const struct phases *phases, u32 process, u64 time)
{
	const struct phase_span *span = &phases->of_process[process];
	struct {
		const struct phase *at;
		size_t count;
	} own = { phases->all.at + span->first, span->last - span->first };

	return span->first + vec_count_leading(phase, &own, phase->end < time);
}
