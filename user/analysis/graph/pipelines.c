// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/pipelines.h"

/* Siblings that overlap are taken for a pipeline if they end within this part of their time. */
#define TOGETHER 0.05

/* Of a process, with all that it started. */
struct subtree {
	u64 active_ns;
	u64 idle_ns;
	bool has_driver;
	double kept; /* the part of its blocked time */
};

static bool has_pipe(const struct jobs *jobs, const struct process *shell)
{
	const struct task_event *exec = jobs->steps->programs.all.at[shell->program].exec;
	const char *bar = exec && exec->args_size ? memchr(exec->args, '|', exec->args_size) : NULL;

	return bar && bar[1] != '|';
}

static bool is_sleep(const struct jobs *jobs, const struct process *process)
{
	u32 comm = jobs->steps->programs.all.at[process->program].comm;

	return !strcmp(recording_string(jobs->rec, comm), "sleep");
}

static bool run_together(const struct jobs *jobs, const struct process *a, const struct process *b,
			 bool piped)
{
	u64 apart = MAX(a->end, b->end) - MIN(a->end, b->end);

	return b->start < a->end && !is_sleep(jobs, a) && !is_sleep(jobs, b) &&
	       (piped || ratio(apart, process_length(a)) < TOGETHER);
}

/* The time in which none of them worked is left to the one that waited for something outside. */
static void discount(const struct jobs *jobs, struct subtree *subtrees, u32 first, u32 after)
{
	const struct process *all = jobs->processes.at;
	u64 active = 0, end = 0, length, idle;
	u32 waiter = first;

	for (u32 at = first; at != after; at = all[at].next_sibling) {
		if (subtrees[at].has_driver)
			return;
		active += subtrees[at].active_ns;
		end = MAX(end, all[at].end);
		waiter = subtrees[at].idle_ns > subtrees[waiter].idle_ns ? at : waiter;
	}
	length = end - all[first].start;
	idle = length - MIN(active, length);
	for (u32 at = first; at != after; at = all[at].next_sibling)
		subtrees[at].kept = 0;
	subtrees[waiter].kept =
		idle > length / 2 ? 1 : ratio(idle, idle + active - subtrees[waiter].active_ns);
}

static void find_pipelines(const struct jobs *jobs, struct subtree *subtrees, u32 parent)
{
	const struct process *all = jobs->processes.at;
	bool piped = has_pipe(jobs, &all[parent]);

	for (u32 first = all[parent].first_child, after; first; first = after) {
		u32 last = first;

		for (after = all[first].next_sibling;
		     after && run_together(jobs, &all[last], &all[after], piped);
		     after = all[after].next_sibling)
			last = after;
		if (last != first)
			discount(jobs, subtrees, first, after);
	}
}

void pipelines_discount(struct phases *phases, const struct jobs *jobs)
{
	const struct process *all = jobs->processes.at;
	auto_free struct subtree *subtrees =
		xcalloc_array(jobs->processes.count, sizeof(*subtrees));

	for (u32 index = jobs->processes.count; index--;) {
		struct subtree *own = &subtrees[index], *above = &subtrees[all[index].parent];

		own->kept = 1;
		own->active_ns += all[index].cpu_ns + all[index].delay_ns;
		own->idle_ns += all[index].idle_ns;
		own->has_driver |= all[index].driver;
		if (!index)
			break;
		if (all[index].first_child && !all[index].driver)
			find_pipelines(jobs, subtrees, index);
		above->active_ns += own->active_ns;
		above->idle_ns += own->idle_ns;
		above->has_driver |= own->has_driver;
	}
	for (u32 index = 1; index < jobs->processes.count; index++)
		subtrees[index].kept *= subtrees[all[index].parent].kept;
	vec_for_each(phase, &phases->all)
		phase->blocked_ns =
			(u64)((double)phase->blocked_ns * subtrees[phase->process].kept);
}
