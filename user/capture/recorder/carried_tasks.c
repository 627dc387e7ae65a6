// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/carried_tasks.h"
#include "store/segment_name.h"

/* Without these, a program that execs itself, or forks and exits, would be remembered for ever. */
#define MAX_EVENTS 6
#define MAX_ANCESTORS 16
/* The fork and the first exec, which stay when later ones make room. */
#define FIRST_EVENTS 2

struct carried_event {
	struct task_event event; /* it owns the arguments */
	char *name;
	char *cwd;
};

struct carried_process {
	u32 references; /* the table's, and its children's */
	struct carried_process *parent;
	u64 segment; /* the latest that has its records */
	u64 gone;    /* when, or 0 */
	VEC(struct carried_event) events;
};

static void event_deinit(struct carried_event *carried)
{
	free((char *)carried->event.args);
	free(carried->name);
	free(carried->cwd);
}

static void process_put(struct carried_process *process)
{
	while (process && !--process->references) {
		struct carried_process *parent = process->parent;

		vec_for_each(event, &process->events)
			event_deinit(event);
		vec_deinit(&process->events);
		free(process);
		process = parent;
	}
}

static void set_parent(struct carried_process *process, struct carried_process *parent)
{
	process->parent = parent;
	if (parent)
		parent->references++;
	for (int depth = 0; process && depth < MAX_ANCESTORS; depth++)
		process = process->parent;
	if (process) {
		process_put(process->parent);
		process->parent = NULL;
	}
}

static struct carried_process *add_process(struct carried_tasks *tasks, u32 pid, u32 parent_pid)
{
	struct carried_process *process = xnew(struct carried_process);

	*process = (struct carried_process){ .references = 1, .segment = tasks->segment };
	set_parent(process, map_get_pointer(&tasks->by_pid, parent_pid));
	process_put(map_get_pointer(&tasks->by_pid, pid));
	map_set_pointer(&tasks->by_pid, pid, process);
	tasks->departures.nr_arrived++;
	return process;
}

static void add_event(struct carried_process *process, const struct task_event *event,
		      const char *name, const char *cwd)
{
	struct carried_event carried = { *event, xformat("%s", name), xformat("%s", cwd) };
	struct carried_event *events = process->events.at;

	carried.event.flags |= TASK_REPEATED;
	carried.event.args = event->args_size ? memcpy(xcalloc_array(event->args_size, 1),
						       event->args, event->args_size) :
						NULL;
	if (process->events.count == MAX_EVENTS) {
		event_deinit(&events[FIRST_EVENTS]);
		memmove(&events[FIRST_EVENTS], &events[FIRST_EVENTS + 1],
			(--process->events.count - FIRST_EVENTS) * sizeof(*events));
	}
	*vec_push(&process->events) = carried;
}

static void repeat(struct carried_tasks *tasks, struct writer *writer,
		   struct carried_process *process)
{
	for (; process && process->segment != tasks->segment; process = process->parent) {
		process->segment = tasks->segment;
		vec_for_each(carried, &process->events) {
			carried->event.name = writer_string(writer, carried->name);
			carried->event.cwd = writer_string(writer, carried->cwd);
			writer_task_event(writer, &carried->event);
		}
	}
}

void carried_tasks_take(struct carried_tasks *tasks, struct writer *writer,
			const struct task_event *event, const char *name, const char *cwd)
{
	struct carried_process *process = map_get_pointer(&tasks->by_pid, event->pid);
	bool ends = event->kind == TASK_EXIT && event->flags & TASK_PROCESS_ENDS;
	bool forks = event->kind == TASK_FORK && event->pid == event->tid;

	if (!event->pid)
		return;
	if (ends) {
		repeat(tasks, writer, process);
		if (!process || process->gone)
			return;
		process->gone = event->time ?: 1;
	} else if (forks || event->kind == TASK_FOUND) {
		process = add_process(tasks, event->pid, event->parent_pid);
	} else if (event->kind != TASK_EXEC) {
		return;
	} else if (!process || (process->gone && process->gone < event->time)) {
		process = add_process(tasks, event->pid, 0);
	}
	repeat(tasks, writer, process->segment == tasks->segment ? process->parent : process);
	add_event(process, event, name, cwd);
}

void carried_tasks_need(struct carried_tasks *tasks, struct writer *writer, u32 pid)
{
	repeat(tasks, writer, map_get_pointer(&tasks->by_pid, pid));
}

/* An exit goes unreported if its record is lost, or if the process has left the scope. */
static void find_gone(struct carried_tasks *tasks)
{
	map_for_each(slot, &tasks->by_pid) {
		struct carried_process *process = map_slot_pointer(slot);

		if (!process->gone && task_has_gone(slot->key))
			process->gone = clock_now();
		tasks->departures.nr_stayed += !process->gone;
	}
}

void carried_tasks_repeat(struct carried_tasks *tasks, struct writer *writer)
{
	tasks->segment++;
	map_for_each(slot, &tasks->by_pid) {
		struct carried_process *process = map_slot_pointer(slot);

		if (!process->gone)
			repeat(tasks, writer, process);
	}
}

void carried_tasks_sweep(struct carried_tasks *tasks, u64 time, u32_vec *pids)
{
	if (departures_should_ask(&tasks->departures))
		find_gone(tasks);
	map_for_each(slot, &tasks->by_pid) {
		struct carried_process *process = map_slot_pointer(slot);

		if (departure_is_settled(process->gone, time)) {
			*vec_push(pids) = slot->key;
			process_put(process);
		}
	}
	vec_for_each(pid, pids)
		map_set(&tasks->by_pid, *pid, 0);
}

void carried_tasks_deinit(struct carried_tasks *tasks)
{
	map_for_each(slot, &tasks->by_pid)
		process_put(map_slot_pointer(slot));
	map_deinit(&tasks->by_pid);
}
