// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/jobs.h"
#include "analysis/graph/processes.h"
#include "analysis/model/facts.h"

/* Drivers that lie deeper than this are taken for scripts. */
#define MAX_DEPTH 64
/* A program with no rule is a driver if it starts a child this soon after one ends, this often. */
#define PROMPT_START (50 * NS_PER_MS)
#define LEAST_REFILLS 2

static int compare_events(const void *left, const void *right)
{
	const struct job_event *a = left, *b = right;

	/* At one moment, earlier jobs end before later ones start. */
	return COMPARE(a->time, b->time)       ?:
		       COMPARE(a->job, b->job) ?:
						 COMPARE(a->is_end, b->is_end);
}

static void add_events(job_event_vec *events, const struct process *process, u32 job)
{
	*vec_push(events) = (struct job_event){ process->start, job, false };
	*vec_push(events) = (struct job_event){ process->end, job, true };
}

void jobs_list_events(const struct jobs *jobs, job_event_vec *events)
{
	for (u32 job = 1; job < jobs->all.count; job++)
		add_events(events, job_process(jobs, job), job);
	vec_sort(events, compare_events);
}

void jobs_list_children(const struct jobs *jobs, u32 process, job_event_vec *events)
{
	events->count = 0;
	process_for_each_child(child, jobs, process)
		add_events(events, &jobs->processes.at[child], child);
	vec_sort(events, compare_events);
}

/* One child in the background, beside many in turn, does not count: the neighbour must change. */
static bool refills_slots(const struct jobs *jobs, u32 index, job_event_vec *events)
{
	u64 live = 0, beside = 0, ended = 0, covered = 0; /* the first two add up process numbers */
	bool overlaps = false;
	u32 refills = 0;

	process_for_each_child(child, jobs, index) {
		overlaps |= jobs->processes.at[child].start < covered;
		covered = MAX(covered, jobs->processes.at[child].end);
	}
	if (!overlaps)
		return false;
	jobs_list_children(jobs, index, events);
	vec_for_each(event, events) {
		if (!event->is_end && live && live != beside && ended &&
		    event->time < ended + PROMPT_START) {
			beside = live;
			refills++;
		}
		live = event->is_end ? live - event->job : live + event->job;
		ended = event->is_end ? event->time : 0;
	}
	return refills > LEAST_REFILLS;
}

/* The first of its programs that is a driver: make executes itself again after a remake. */
static const struct program *driver_program(const struct jobs *jobs, u32 index,
					    const struct driver_rule **rule)
{
	const struct program *all = jobs->steps->programs.all.at, *found = NULL;
	u32 last = jobs->processes.at[index].program;

	for (u32 at = last; at && all[at].process == all[last].process; at = all[at].parent) {
		const struct driver_rule *own = driver_rule_find(jobs->rec, &all[at]);

		if (own) {
			*rule = own;
			found = &all[at];
		}
	}
	return found;
}

static u32 choose_pool(struct jobs *jobs, const struct driver *above,
		       const struct driver_rule *rule, const struct program *program)
{
	u32 stated = program ? driver_stated_slots(rule, program) : 0;

	if (above->rule && above->rule->has_jobserver && rule->has_jobserver && !stated)
		return above->pool;
	*vec_push(&jobs->pools) = (struct pool){
		.slots = stated ?: driver_usual_slots(rule, jobs->rec, jobs->cpus),
		.is_fixed = above->rule && stated == 1,
	};
	return jobs->pools.count - 1;
}

/* Returns when it began to be a driver. */
static u64 find_driver(struct jobs *jobs, u32 index, job_event_vec *events)
{
	struct process *process = &jobs->processes.at[index];
	const struct driver_rule *rule = &unknown_driver;
	const struct program *program;
	u32 pool;

	if (!process->first_child || jobs->all.at[process->job].depth >= MAX_DEPTH)
		return 0;
	program = driver_program(jobs, index, &rule);
	if (!program && !refills_slots(jobs, index, events))
		return 0;
	pool = choose_pool(jobs, job_driver(jobs, process->job), rule, program);
	process->driver = jobs->drivers.count;
	*vec_push(&jobs->drivers) = (struct driver){ rule, index, pool, 0 };
	return program ? program->start : 0;
}

/* What a driver asks its compilers before its first job is part of the driver. */
static void find_jobs(struct jobs *jobs)
{
	auto_free u64 *since = xcalloc_array(jobs->processes.count, sizeof(u64));
	job_event_vec events = {};
	u32_vec latest = {}; /* by driver: its latest job */

	for (u32 index = 1; index < jobs->processes.count; index++) {
		struct process *process = &jobs->processes.at[index];
		const struct process *parent = &jobs->processes.at[process->parent];
		struct driver *driver = &jobs->drivers.at[parent->driver];

		process->job = parent->job;
		if (parent->driver && process->start >= since[process->parent] &&
		    (driver->first_job || process->step != parent->step ||
		     driver->rule == &unknown_driver)) {
			u32 depth = jobs->all.at[parent->job].depth + 1;
			u32 *previous = vec_slot(&latest, parent->driver);

			process->job = jobs->all.count;
			*vec_push(&jobs->all) =
				(struct job){ index, parent->driver, process->step, depth, 0 };
			*(*previous ? &jobs->all.at[*previous].next : &driver->first_job) =
				process->job;
			*previous = process->job;
		}
		since[index] = find_driver(jobs, index, &events);
	}
	vec_deinit(&events);
	vec_deinit(&latest);
}

/* Behind a shell, it is the step of the child that took most of the time. */
static void find_main_steps(struct jobs *jobs)
{
	const struct process *all = jobs->processes.at;

	vec_for_each(job, &jobs->all) {
		for (u32 at = job->process; at;) {
			u32 main = 0;

			job->step = all[at].step;
			if (jobs->steps->all.at[job->step].kind != STEP_SHELL)
				break;
			process_for_each_child(child, jobs, at)
				if (process_length(&all[child]) > process_length(&all[at]) / 2)
					main = child;
			at = jobs_started_by(jobs, main) ? 0 : main;
		}
	}
}

static void count_slots(struct jobs *jobs)
{
	auto_free u32 *live = xcalloc_array(jobs->drivers.count, sizeof(u32));
	auto_free u32 *tokens = xcalloc_array(jobs->pools.count, sizeof(u32));
	job_event_vec events = {};

	jobs_list_events(jobs, &events);
	vec_for_each(event, &events) {
		u32 driver = jobs->all.at[event->job].driver, pool = jobs->drivers.at[driver].pool;
		u32 *most = &jobs->pools.at[pool].most_used;

		if (event->is_end)
			tokens[pool] -= --live[driver] > 0;
		else
			tokens[pool] += live[driver]++ > 0;
		*most = MAX(*most, tokens[pool] + 1);
	}
	vec_for_each(pool, &jobs->pools)
		pool->slots = MAX(MAX(pool->slots, pool->most_used), 1);
	vec_deinit(&events);
}

void jobs_init(struct jobs *jobs, const struct recording *rec, const struct steps *steps, u32 scope)
{
	*jobs = (struct jobs){ rec, steps, scope, .cpus = facts_usable_cpus(rec) };
	jobs->cpus = jobs->cpus ?: (double)MAX(rec->scopes.at[scope].levels.count - 1, 1);
	*vec_push(&jobs->all) = (struct job){};
	*vec_push(&jobs->drivers) = (struct driver){};
	*vec_push(&jobs->pools) = (struct pool){};
	processes_find(jobs);
	find_jobs(jobs);
	find_main_steps(jobs);
	count_slots(jobs);
}

void jobs_deinit(struct jobs *jobs)
{
	vec_deinit(&jobs->processes);
	vec_deinit(&jobs->all);
	vec_deinit(&jobs->drivers);
	vec_deinit(&jobs->pools);
	free(jobs->process_of);
}
