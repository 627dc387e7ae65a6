// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/programs.h"
#include "util/sort.h"

/* The threads of a process do not all report their end at once. */
#define EXIT_SPREAD (100 * NS_PER_MS)

static u64 order_of(const void *event, const void *context)
{
	return task_event_order(*(const struct task_event *const *)event);
}

static u32 add_program(struct programs *programs, u32 pid, u64 start, u32 parent,
		       const struct task_event *exec)
{
	u32 index = programs->all.count;

	*vec_push(&programs->all) = (struct program){
		.exec = exec,
		.start = start,
		.pid = pid,
		.parent = parent,
		.process = index,
		.earlier = map_get(&programs->latest, pid),
		.status = STATUS_UNKNOWN,
	};
	map_set(&programs->latest, pid, index);
	return index;
}

static void take_exec(struct programs *programs, const struct task_event *event)
{
	u32 before = map_get(&programs->latest, event->pid), index;

	if (programs->all.at[before].end)
		before = 0;
	index = add_program(programs, event->pid, event->time, before, event);
	if (!before)
		return;
	programs->all.at[before].end = event->time;
	programs->all.at[index].process = programs->all.at[before].process;
}

static void take_found(struct programs *programs, const struct task_event *event)
{
	u32 earlier = map_get(&programs->latest, event->pid);

	if (earlier && !programs->all.at[earlier].end)
		programs->all.at[earlier].end = task_event_order(event);
	add_program(programs, event->pid, task_event_order(event), 0, event);
}

static void take_exit(struct programs *programs, const struct task_event *event)
{
	struct program *program = &programs->all.at[map_get(&programs->latest, event->pid)];

	if (program == programs->all.at || !(event->flags & TASK_PROCESS_ENDS))
		return;
	/* Another process came into the scope under this id, and went before it could be found. */
	if (program->end && program->end + EXIT_SPREAD < event->time) {
		u32 index = add_program(programs, event->pid, program->end + EXIT_SPREAD, 0, NULL);

		program = &programs->all.at[index];
	}
	program->end = event->time;
	program->exited = true;
	if (event->max_rss_bytes)
		programs->all.at[program->process].max_rss_bytes = event->max_rss_bytes;
	if (!(event->flags & TASK_STATUS_UNKNOWN))
		programs->all.at[program->process].status = event->status;
}

static void take_events(struct programs *programs, const struct recording *rec)
{
	VEC(const struct task_event *) events = {};

	vec_for_each(event, &rec->task_events)
		if (event->pid)
			*vec_push(&events) = event;
	vec_sort_by_key(&events, order_of, NULL);
	vec_for_each(next, &events) {
		const struct task_event *event = *next;

		if (event->kind == TASK_FORK && event->pid == event->tid)
			add_program(programs, event->pid, event->time,
				    map_get(&programs->latest, event->parent_pid), NULL);
		else if (event->kind == TASK_FOUND)
			take_found(programs, event);
		else if (event->kind == TASK_EXEC)
			take_exec(programs, event);
		else if (event->kind == TASK_EXIT)
			take_exit(programs, event);
	}
	vec_deinit(&events);
}

u32 programs_find(const struct programs *programs, u32 pid, u64 time)
{
	u32 index = map_get(&programs->latest, pid);

	while (index && programs->all.at[index].start > time)
		index = programs->all.at[index].earlier;
	return index;
}

/*
 * An account that no event explains gets a program that is known only by its name, unless the
 * process's first program has that name: a recording can start in the middle of an exec.
 */
static u32 program_for_stray(struct programs *programs, struct map *strays,
			     const struct account_label *label)
{
	u64 key = (u64)label->pid << 32 | label->comm;
	u32 first = map_get(&programs->latest, label->pid);

	while (programs->all.at[first].earlier)
		first = programs->all.at[first].earlier;
	if (first && programs->all.at[first].comm == label->comm)
		return first;
	if (!map_get(strays, key)) {
		u32 index = programs->all.count;
		u64 end = programs->all.at[first].start;

		*vec_push(&programs->all) = (struct program){ .end = end,
							      .pid = label->pid,
							      .process = index,
							      .comm = label->comm,
							      .status = STATUS_UNKNOWN };
		map_set(strays, key, index);
	}
	return map_get(strays, key);
}

static void take_accounts(struct programs *programs, const struct recording *rec)
{
	auto_free u64 *first_runs = xcalloc_array(programs->all.count, sizeof(u64));
	struct map strays = {};

	for (size_t i = 0; i < rec->accounts.count; i++) {
		const struct account_label *label = &rec->accounts.at[i].label;
		u32 index = programs->of_account[i] =
			programs_find(programs, label->pid, label->opened);

		if (index && (!programs->all.at[index].comm || label->opened < first_runs[index])) {
			first_runs[index] = label->opened;
			programs->all.at[index].comm = label->comm;
		}
	}
	/* With no record of its start, a program starts when it first runs. */
	for (size_t i = 1; i < programs->all.count; i++)
		if (!programs->all.at[i].exec && !programs->all.at[i].parent &&
		    programs->all.at[i].earlier)
			programs->all.at[i].start = MAX(programs->all.at[i].start, first_runs[i]);
	for (size_t i = 0; i < rec->accounts.count; i++)
		if (rec->accounts.at[i].labelled && !programs->of_account[i])
			programs->of_account[i] =
				program_for_stray(programs, &strays, &rec->accounts.at[i].label);
	map_deinit(&strays);
}

void programs_init(struct programs *programs, const struct recording *rec)
{
	*programs =
		(struct programs){ .of_account = xcalloc_array(rec->accounts.count, sizeof(u32)) };
	*vec_push(&programs->all) = (struct program){ .status = STATUS_UNKNOWN };
	take_events(programs, rec);
	take_accounts(programs, rec);
	vec_for_each(program, &programs->all)
		program->end = MAX(program->end ?: rec->ended, program->start);
}

void programs_deinit(struct programs *programs)
{
	vec_deinit(&programs->all);
	free(programs->of_account);
	map_deinit(&programs->latest);
}
