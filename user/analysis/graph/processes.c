// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/processes.h"

struct finder {
	struct jobs *jobs;
	const struct program *programs;
	const struct scope *scope;
	VEC(struct process)
	found;		    /* with the first program of each in ->parent, until it is kept */
	u32_vec last_child; /* by process */
	u64 covered;	    /* the latest end among the children of process 0 */
};

static void add_account(struct finder *finder, const struct account *account, u32 program,
			struct map *threads)
{
	u32 first = finder->programs[program].process, *place = &finder->jobs->process_of[first];
	u64 thread = (u64)first << 32 | account->label.tid;
	struct process *process;

	if (!*place) {
		*vec_push(&finder->found) = (struct process){ .parent = first, .program = first };
		*place = finder->found.count;
	}
	process = &finder->found.at[*place - 1];
	process->cpu_ns += account->total.cpu_ns;
	process->wall_ns += account->total.wall_ns;
	if (account->label.tid != account->label.pid && !map_get(threads, thread)) {
		map_set(threads, thread, 1);
		process->nr_threads++;
	}
	if (!account->waits)
		return;
	process->delay_ns += account->waits->delay_ns;
	for (int reason = 0; reason < WPLAT_NR_REASONS; reason++)
		if (reason != WPLAT_REASON_RUNNABLE)
			process->idle_ns += account->waits->gap_ns[reason];
}

static void gather(struct finder *finder)
{
	struct jobs *jobs = finder->jobs;
	const struct programs *programs = &jobs->steps->programs;
	struct map threads = {};

	vec_for_each(account, &jobs->rec->accounts)
		if (account->labelled && account->label.scope == jobs->scope)
			add_account(finder, account,
				    programs->of_account[account - jobs->rec->accounts.at],
				    &threads);
	map_deinit(&threads);
	for (u32 program = 1; program < programs->all.count; program++) {
		u32 place = jobs->process_of[finder->programs[program].process];

		if (place && finder->found.at)
			finder->found.at[place - 1].program = program;
	}
	vec_for_each(process, &finder->found) {
		process->start =
			MIN(MAX(finder->programs[process->parent].start, finder->scope->began),
			    scope_end(finder->scope));
		process->end =
			MAX(MIN(finder->programs[process->program].end, scope_end(finder->scope)),
			    process->start);
		process->step = jobs->steps->of_program[process->program];
		process->max_rss_bytes = finder->programs[process->parent].max_rss_bytes;
		process->nr_threads++;
		jobs->process_of[process->parent] = 0;
	}
}

/* A parent comes before its children. */
static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return COMPARE(a->start, b->start)     ?:
		       COMPARE(b->end, a->end) ?:
						 COMPARE(a->parent, b->parent);
}

static void keep(struct finder *finder, struct process process, u32 parent)
{
	struct jobs *jobs = finder->jobs;
	u32 index = jobs->processes.count, *sibling = vec_slot(&finder->last_child, parent);

	jobs->process_of[process.parent] = index;
	process.parent = parent;
	*vec_push(&jobs->processes) = process;
	if (*sibling)
		jobs->processes.at[*sibling].next_sibling = index;
	else
		jobs->processes.at[parent].first_child = index;
	*sibling = index;
}

/* Those with no parent here count if they ran one after another, as commands in a shell do. */
static void place_process(struct finder *finder, const struct process *process)
{
	struct jobs *jobs = finder->jobs;
	const struct program *first = &finder->programs[process->parent];
	const struct program *last = &finder->programs[process->program];
	u32 parent = jobs->process_of[finder->programs[first->parent].process];
	bool ended = last->exited && last->end <= scope_end(finder->scope);
	bool was_found = first->exec && first->exec->kind == TASK_FOUND;

	if ((!ended || was_found) && driver_rule_find(jobs->rec, last))
		jobs->is_unfinished = true;
	if (ended && (parent ? process->end <= jobs->processes.at[parent].end :
			       process->start >= finder->covered)) {
		keep(finder, *process, parent);
		finder->covered = MAX(finder->covered, process->end);
	} else {
		jobs->outside_cpu_ns += process->cpu_ns;
	}
}

void processes_find(struct jobs *jobs)
{
	const struct programs *programs = &jobs->steps->programs;
	const struct scope *scope = &jobs->rec->scopes.at[jobs->scope];
	struct finder finder = { jobs, programs->all.at, .scope = scope };

	jobs->process_of = xcalloc_array(programs->all.count, sizeof(u32));
	*vec_push(&jobs->processes) =
		(struct process){ scope->began, scope_end(scope), .nr_threads = 1 };
	jobs->is_unfinished = jobs->rec->end != RECORDING_WHOLE;
	gather(&finder);
	vec_sort(&finder.found, compare_processes);
	vec_for_each(process, &finder.found)
		place_process(&finder, process);
	for (u32 program = 1; program < programs->all.count; program++)
		jobs->process_of[program] = jobs->process_of[programs->all.at[program].process];
	vec_deinit(&finder.found);
	vec_deinit(&finder.last_child);
}
