// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the programs that the accounts ran, and those that started them. What makes a step can
 * depend on any process, so each program's step is stored with it.
 */
#include "cut/cutter.h"

struct task_cutter {
	struct cutter *cutter;
	const struct steps *steps;
	bool *programs;	 /* by index: whether it is kept */
	u32 *of_event;	 /* by index: the kept program that it starts by an exec, or 0 */
	struct map tids; /* of the accounts */
};

static void keep_program(struct task_cutter *tasks, u32 index)
{
	const struct program *all = tasks->steps->programs.all.at;

	for (; index && !tasks->programs[index]; index = all[index].parent) {
		tasks->programs[index] = true;
		if (all[index].exec)
			tasks->of_event[all[index].exec - tasks->cutter->rec->task_events.at] =
				index;
	}
}

static bool keeps_process(const struct task_cutter *tasks, u32 pid, u64 time)
{
	const struct programs *programs = &tasks->steps->programs;

	return tasks->programs[programs->all.at[programs_find(programs, pid, time)].process];
}

/* A step's row has its exit status, even if that came after the stretch. */
static bool keeps_event(const struct task_cutter *tasks, const struct task_event *event)
{
	bool is_of_process = event->kind == TASK_FORK ?
				     event->pid == event->tid :
				     event->kind == TASK_EXIT && event->flags & TASK_PROCESS_ENDS;

	if (event->kind == TASK_EXEC || event->kind == TASK_FOUND)
		return tasks->of_event[event - tasks->cutter->rec->task_events.at];
	if (is_of_process && keeps_process(tasks, event->pid, event->time))
		return true;
	return map_get(&tasks->tids, event->tid) && cutter_has_time(tasks->cutter, event->time) &&
	       !(is_of_process && event->kind == TASK_FORK);
}

static void copy_event(struct task_cutter *tasks, const struct task_event *event)
{
	struct cutter *cutter = tasks->cutter;
	struct task_event copy = copier_task_event(&cutter->copier, event);
	const struct step *step;

	copy.step = tasks->steps->of_program[tasks->of_event[event - cutter->rec->task_events.at]];
	step = &tasks->steps->all.at[copy.step];
	copy.step_kind = step->kind;
	if (copy.step)
		copy.step_name = writer_string(cutter->writer,
					       names_text(&cutter->selection->names, step->name));
	writer_task_event(cutter->writer, &copy);
}

static void copy_file_uses(struct task_cutter *tasks)
{
	struct cutter *cutter = tasks->cutter;
	VEC(struct file_use) uses = {};

	vec_for_each(use, &cutter->rec->file_uses)
		if (cutter_has_time(cutter, use->time) && keeps_process(tasks, use->pid, use->time))
			*vec_push(&uses) =
				(struct file_use){ use->time, use->pid,
						   copier_string(&cutter->copier, use->path),
						   use->flags };
	writer_file_uses(cutter->writer, uses.at, uses.count);
	vec_deinit(&uses);
}

void cut_tasks_write(struct cutter *cutter)
{
	const struct recording *rec = cutter->rec;
	const struct steps *steps = names_steps(&cutter->selection->names);
	auto_free bool *programs = xcalloc_array(steps->programs.all.count, sizeof(bool));
	auto_free u32 *of_event = xcalloc_array(rec->task_events.count, sizeof(u32));
	struct task_cutter tasks = { cutter, steps, programs, .of_event = of_event };

	for (size_t i = 0; i < rec->accounts.count; i++) {
		if (!cutter->accounts[i])
			continue;
		keep_program(&tasks, steps->programs.of_account[i]);
		map_set(&tasks.tids, rec->accounts.at[i].label.tid, 1);
	}
	vec_for_each(event, &rec->task_events)
		if (keeps_event(&tasks, event))
			copy_event(&tasks, event);
	copy_file_uses(&tasks);
	map_deinit(&tasks.tids);
}
