// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/waits/graph_path.h"

#define NO_PHASE (~0U)

struct walk {
	const struct build_graph *graph;
	path_part_vec *parts;
	const struct account **busiest; /* by process, among those of its last program */
	u32 *last_joined; /* by phase: the latest child to end, of those that it waits for */
	u64 time;	  /* all after it has its parts */
};

static u32 program_of(const struct jobs *jobs, const struct account *account)
{
	return jobs->steps->programs.of_account[account - jobs->rec->accounts.at];
}

static void index_graph(struct walk *walk)
{
	const struct jobs *jobs = &walk->graph->jobs;

	vec_for_each(account, &jobs->rec->accounts) {
		u32 process = jobs_process_of(jobs, account);
		const struct account **best = &walk->busiest[process];

		if (process &&
		    (!*best || (COMPARE(program_of(jobs, account), program_of(jobs, *best)) ?:
					COMPARE(account->total.cpu_ns, (*best)->total.cpu_ns)) > 0))
			*best = account;
	}
	for (u32 process = 1; process < jobs->processes.count; process++) {
		u32 *last = &walk->last_joined[walk->graph->phases.of_process[process].joined_by];

		if (!*last || jobs->processes.at[process].end >= jobs->processes.at[*last].end)
			*last = process;
	}
}

static void add_part(struct walk *walk, u64 ns, struct path_part part)
{
	part.end = walk->time;
	part.start = walk->time -= ns;
	if (ns)
		*vec_push(walk->parts) = part;
}

/* The reason for most of the idle time that the thread ended. */
static void give_cause(const struct recording *rec, struct path_part *part)
{
	const struct wplat_waits *waits = part->account ? part->account->waits : NULL;
	enum wplat_reason reason = WPLAT_REASON_UNKNOWN;

	for (enum wplat_reason other = WPLAT_REASON_DISK; waits && other < WPLAT_NR_REASONS;
	     other++)
		reason = waits->gap_ns[other] > waits->gap_ns[reason] ? other : reason;
	part->waker = reason == WPLAT_REASON_TASK ? part->account->waker : 0;
	part->cause = cause_of(rec, reason, part->waker);
}

static void go_back(struct walk *walk, const struct phase *phase, u64 start)
{
	struct path_part part = { walk->busiest[phase->process], .state = PATH_BLOCKED };
	u64 length = walk->time - MIN(start, walk->time);
	u64 running = MIN((u64)((double)phase->cpu_ns / phase->width), length);
	const struct process *process = &walk->graph->jobs.processes.at[phase->process];
	u64 runnable = MIN(scale(running, process->delay_ns, process->cpu_ns), length - running);

	give_cause(walk->graph->jobs.rec, &part);
	add_part(walk, length - running - runnable, part);
	add_part(walk, runnable, (struct path_part){ part.account, .state = PATH_RUNNABLE });
	add_part(walk, running, (struct path_part){ part.account, .state = PATH_RUNNING });
}

/* Both return the phase to go on from. */
static u32 follow_start(struct walk *walk, const struct phase *phase)
{
	const struct dependency *after = &walk->graph->dependencies.of_job[phase->job].after;
	const struct phases *phases = &walk->graph->phases;
	const struct jobs *jobs = &walk->graph->jobs;
	u32 first = jobs->all.at[job_driver(jobs, phase->job)->first_job].process;

	if (after->kind == AFTER_NOTHING) {
		go_back(walk, phase, jobs->processes.at[first].start);
		return phases->of_process[first].started_by - 1;
	}
	go_back(walk, phase, after->time);
	return after->writer ? phases_find(phases, after->writer, after->time) :
			       phases->of_process[jobs->all.at[after->on].process].last;
}

static u32 follow(struct walk *walk, u32 index)
{
	const struct phases *phases = &walk->graph->phases;
	const struct phase *phase = &phases->all.at[index];
	const struct jobs *jobs = &walk->graph->jobs;
	u32 child = walk->last_joined[index];

	if (phase->job)
		return follow_start(walk, phase);
	if (child && jobs->processes.at[child].end == phase->resumed) {
		go_back(walk, phase, phase->resumed);
		return phases->of_process[child].last;
	}
	go_back(walk, phase, phase_start(jobs, phase));
	if (!phase->is_first)
		return index - 1;
	return phase->process ? phases->of_process[phase->process].started_by : NO_PHASE;
}

void graph_path_find(const struct build_graph *graph, path_part_vec *parts)
{
	auto_free const struct account **busiest =
		xcalloc_array(graph->jobs.processes.count, sizeof(const struct account *));
	auto_free u32 *last_joined = xcalloc_array(graph->phases.all.count, sizeof(u32));
	struct walk walk = { graph, parts, busiest, last_joined, graph->jobs.processes.at->end };

	index_graph(&walk);
	for (u32 index = graph->phases.of_process->last; index != NO_PHASE;)
		index = follow(&walk, index);
}

void graph_path_explain(const struct build_graph *graph, path_part_vec *parts)
{
	const struct jobs *jobs = &graph->jobs;

	vec_for_each(part, parts) {
		u32 process = part->account ? jobs_process_of(jobs, part->account) : 0;
		u32 job = jobs->processes.at[process].job;
		const struct dependency *after = &graph->dependencies.of_job[job].after;

		if (after->kind == AFTER_NOTHING || jobs->processes.at[process].driver ||
		    steps_of_account(jobs->steps, jobs->rec, part->account) !=
			    jobs->all.at[job].step)
			continue;
		part->after = (struct path_reason){ after->kind, job_step(jobs, after->on)->name,
						    after->file };
	}
}
