// SPDX-License-Identifier: GPL-2.0-only
#include "join/processes.h"
#include "store/segment_name.h"

void joined_processes_begin_piece(struct joined_processes *processes, const struct piece *piece)
{
	processes->first = processes->first ?: piece;
	if (!piece->continues_run)
		interner_deinit(&processes->events);
}

/* One that has not been seen has no piece. It moves when another is added. */
static struct joined_process *process_of(struct joined_processes *processes, u32 pid)
{
	if (!map_get(&processes->by_pid, pid)) {
		*vec_push(&processes->all) = (struct joined_process){ .pid = pid, .ended = true };
		map_set(&processes->by_pid, pid, processes->all.count);
	}
	return &processes->all.at[map_get(&processes->by_pid, pid) - 1];
}

static bool may_go_on(const struct joined_process *process, const struct joiner *joiner)
{
	return process->piece && !process->ended && process->piece->boot == joiner->piece->boot;
}

static void end_at_gap(struct joined_process *process, const struct joiner *joiner)
{
	if (!process->piece || process->ended || process->piece == joiner->piece)
		return;
	process->ended = true;
	writer_task_event(joiner->writer,
			  &(struct task_event){
				  .kind = TASK_EXIT,
				  .flags = TASK_PROCESS_ENDS | TASK_STATUS_UNKNOWN,
				  .time = process->piece->ended + process->piece->shift,
				  .pid = process->pid,
				  .tid = process->pid,
			  });
}

static void start(struct joined_process *process, const struct joiner *joiner, u32 command)
{
	end_at_gap(process, joiner);
	*process = (struct joined_process){ joiner->piece, process->pid, .command = command };
}

/* With no record of its start in this piece, it would pass for an earlier one with its id. */
static void start_nameless(struct joined_process *process, const struct joiner *joiner)
{
	start(process, joiner, 0);
	writer_task_event(joiner->writer, &(struct task_event){ .kind = TASK_FOUND,
								.flags = TASK_ID_REUSED,
								.time = joiner_piece_start(joiner),
								.pid = process->pid,
								.tid = process->pid });
}

static struct joined_process *see(struct joined_processes *processes, const struct joiner *joiner,
				  u32 pid)
{
	struct joined_process *process = process_of(processes, pid);

	if (!process->piece)
		start(process, joiner, 0);
	else if (process->piece != joiner->piece && !may_go_on(process, joiner))
		start_nameless(process, joiner);
	process->piece = joiner->piece;
	return process;
}

void joined_processes_see(struct joined_processes *processes, struct joiner *joiner, u32 pid)
{
	if (!pid)
		return;
	if (!process_of(processes, pid)->piece && joiner->piece != processes->first)
		start_nameless(process_of(processes, pid), joiner);
	see(processes, joiner, pid);
}

/* An exec gives the path as it was typed and /proc the real one, so the arguments say more. */
static u32 command_of(struct joined_processes *processes, const struct recording *rec,
		      const struct task_event *event)
{
	if (event->args_size)
		return interner_add(&processes->commands, event->args, event->args_size, NULL) + 1;
	return interner_add_text(&processes->commands, recording_string(rec, event->name)) + 1;
}

/* Returns whether @event is news. */
static bool take_found(struct joined_processes *processes, const struct joiner *joiner,
		       struct task_event *event)
{
	u32 command = command_of(processes, joiner->rec, event);
	struct joined_process *process = process_of(processes, event->pid);
	bool reused = event->flags & TASK_ID_REUSED;

	if (!reused && may_go_on(process, joiner) && process->command == command) {
		process->piece = joiner->piece;
		return false;
	}
	start(process, joiner, command);
	if (!reused && joiner->piece != processes->first) {
		event->flags |= TASK_ID_REUSED;
		event->time = joiner->piece->began;
	}
	return true;
}

static bool is_repeated(struct joined_processes *processes, const struct task_event *event)
{
	const u64 key[] = { event->time, (u64)event->pid << 32 | event->tid, event->kind };
	bool added;

	interner_add(&processes->events, key, sizeof(key), &added);
	return !added && event->flags & TASK_REPEATED;
}

/* Returns whether @event is news. */
static bool follow(struct joined_processes *processes, const struct joiner *joiner,
		   struct task_event *event)
{
	struct joined_process *process;

	if (!event->pid)
		return true;
	if (is_repeated(processes, event)) {
		process = process_of(processes, event->pid);
		process->piece = joiner->piece;
		return false;
	}
	if (event->kind == TASK_FOUND)
		return take_found(processes, joiner, event);
	if (event->kind == TASK_FORK && event->pid == event->tid) {
		u32 command = event->parent_pid && process_of(processes, event->parent_pid)->piece ?
				      see(processes, joiner, event->parent_pid)->command :
				      0;

		start(process_of(processes, event->pid), joiner, command);
		return true;
	}
	process = see(processes, joiner, event->pid);
	if (event->kind == TASK_EXEC)
		start(process, joiner, command_of(processes, joiner->rec, event));
	process->ended |= event->kind == TASK_EXIT && event->flags & TASK_PROCESS_ENDS;
	return true;
}

/* As a reader takes them: what was found running comes first. */
static int compare_events(const void *left, const void *right)
{
	const struct task_event *a = *(const struct task_event *const *)left;
	const struct task_event *b = *(const struct task_event *const *)right;

	return COMPARE(task_event_order(a), task_event_order(b)) ?: COMPARE(a, b);
}

void joined_processes_take(struct joined_processes *processes, struct joiner *joiner)
{
	VEC(const struct task_event *) events = {};

	vec_for_each(event, &joiner->rec->task_events)
		*vec_push(&events) = event;
	vec_sort(&events, compare_events);
	vec_for_each(next, &events) {
		struct task_event event = **next;

		if (!follow(processes, joiner, &event))
			continue;
		event = copier_task_event(&joiner->copier, &event);
		event.time = joiner_time(joiner, event.time);
		event.flags &= ~TASK_REPEATED;
		writer_task_event(joiner->writer, &event);
	}
	vec_deinit(&events);
}

void joined_processes_finish(struct joined_processes *processes, struct joiner *joiner)
{
	vec_for_each(process, &processes->all)
		end_at_gap(process, joiner);
}

void joined_processes_deinit(struct joined_processes *processes)
{
	vec_deinit(&processes->all);
	map_deinit(&processes->by_pid);
	interner_deinit(&processes->commands);
	interner_deinit(&processes->events);
}
