// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/unit.h"
#include "capture/import/sched_events.h"
#include "capture/import/sched_reader.h"
#include "capture/perf/sched_waits.h"
#include "store/imported.h"

struct sched_state {
	struct import_context *context;
	struct sched_tracker *tracker;
	struct sched_events events;
	bool drives; /* the file has no switch records, so these samples take their place */
	bool started;
	u64 time;
};

static bool has_stacks(const struct sched_state *state, u32 event, u64 field)
{
	return event != NO_SCHED_EVENT &&
	       state->context->file->events.at[event].attr.sample_type & field;
}

static void destroy(void *context)
{
	struct sched_state *state = context;

	sched_events_deinit(&state->events);
	free(state);
}

/* perf notes forks and mappings for a while before it turns the events on. */
static u64 start_of_samples(const struct sched_state *state)
{
	u64 began = state->events.began;

	vec_for_each(event, &state->context->contents->events)
		began = MIN(began, event->began ?: began);
	return began;
}

static void begin_waits(struct sched_state *state)
{
	struct import_context *context = state->context;
	struct switch_samples *samples = &state->tracker->switch_samples;

	context->has_switches = true;
	context->cpu_wide |= state->drives;
	context->feed->switches_come_early = state->drives;
	state->tracker->off_cpu = true;
	samples->past = true;
	samples->with_regs = has_stacks(state, state->events.switches, PERF_SAMPLE_STACK_USER);
	writer_info(context->writer, "off-cpu", "yes");
	if (state->events.wakes != NO_SCHED_EVENT)
		writer_info(context->writer, "wake-ups", "sampled");
	if (!state->drives)
		return;
	context->began = start_of_samples(state);
	writer_info_number(context->writer, SCHED_BREAKS_KEY, state->events.nr_breaks);
}

static void *create(struct import_context *context)
{
	struct sched_state *state = xnew(struct sched_state);
	bool found = sched_events_init(&state->events, context->file, &context->request->parts);

	state->context = context;
	state->tracker = &context->feed->tracker;
	/* An event that follows a command sees its threads leave a CPU, but seldom get one. */
	state->drives = !context->has_switches && !context->of_threads && state->events.are_linked;
	if (found && (context->has_switches || state->drives)) {
		begin_waits(state);
		return state;
	}
	if (found)
		writer_info(context->writer, SCHED_KEY, "partial");
	destroy(state);
	return NULL;
}

static u64 fields_used(const void *context, u32 event)
{
	const struct sched_state *state = context;
	const struct sched_events *events = &state->events;

	if (event == events->switches || event == events->wakes || event == events->first_wakes)
		return PERF_SAMPLE_RAW;
	return 0;
}

/* Takes an id from raw data. NULL for the idle task, and for one outside perf's PID namespace. */
static struct thread *thread_of(struct sched_state *state, u32 id)
{
	struct thread_table *table = &state->tracker->table;
	u64 task = map_get(&state->events.tasks, id);
	u32 tid = state->events.in_namespace ? (u32)task : id;

	if (!tid)
		return NULL;
	if (!state->drives)
		return map_get_pointer(&table->threads, tid);
	return thread_table_get(table, task ? task >> 32 : tid, tid, NULL);
}

static struct thread *run(struct sched_state *state, u64 time, u32 cpu, u32 id, const char *comm)
{
	struct thread *thread = thread_of(state, id);

	if (!thread) {
		sched_tracker_stop(state->tracker, time, cpu, 0);
		return NULL;
	}
	if (*comm && !thread->placed && !strcmp(thread->comm, "[unknown]"))
		memcpy(thread->comm, comm, WPLAT_COMM_LEN);
	return sched_tracker_run(state->tracker, time, cpu, thread->process->pid, thread->tid);
}

/* A thread that was made before the samples began may have run since. */
static void forget_early_forks(struct sched_tracker *tracker)
{
	map_for_each(slot, &tracker->table.threads) {
		struct thread *thread = map_slot_pointer(slot);

		if (thread->forked_by && !thread->running)
			thread->left = thread->forked_by = 0;
	}
}

/* Whatever leaves a CPU first has been on it since the start. */
static void start(struct sched_state *state)
{
	struct sched_tracker *tracker = state->tracker;
	bool knows_kernel = (has_stacks(state, state->events.switches, PERF_SAMPLE_CALLCHAIN) ||
			     has_stacks(state, state->events.wakes, PERF_SAMPLE_CALLCHAIN)) &&
			    kernel_sites_read(&tracker->switch_samples.sites,
					      &state->context->contents->kernel);

	state->started = true;
	batch_add_info(tracker->batch, SCHED_KEY, knows_kernel ? "stacks" : "plain");
	if (!state->drives)
		return;
	forget_early_forks(tracker);
	map_for_each(slot, &state->events.firsts)
		run(state, tracker->ledgers.began, slot->key, slot->value - 1, "");
}

static void take_switch(struct sched_state *state, const struct perf_record *record)
{
	struct sched_switch read = sched_events_read_switch(&state->events, record);
	struct thread *leaving = state->drives ? run(state, record->time, record->cpu, read.leaving,
						     read.leaving_comm) :
						 thread_of(state, read.leaving);
	struct perf_record sample = *record;

	if (leaving && !read.preempted && !leaving->exited) {
		sample.pid = leaving->process->pid;
		sample.tid = leaving->tid;
		switch_samples_take_whole(&state->tracker->switch_samples, &sample);
	}
	if (!state->drives)
		return;
	sched_tracker_stop(state->tracker, record->time, record->cpu, 0);
	if (leaving)
		leaving->preempted = read.preempted;
	run(state, record->time, record->cpu, read.entering, read.entering_comm);
}

/* A thread that is woken before it has been seen to run was asleep when the recording began. */
static void note_present(struct sched_tracker *tracker, const struct thread *thread)
{
	struct record_present *present;

	if (thread->left || thread->running || thread->wakeup.time)
		return;
	present =
		batch_add(tracker->batch, RECORD_PRESENT, tracker->ledgers.began, sizeof(*present));
	present->pid = thread->process->pid;
	present->tid = thread->tid;
	memcpy(present->comm, thread->comm, WPLAT_COMM_LEN);
}

static void take_wake(struct sched_state *state, const struct perf_record *record)
{
	struct wakeups *wakeups = &state->events.wakeups;
	struct sched_tracker *tracker = state->tracker;
	struct thread *thread = thread_of(state, tracepoint_number(record->raw, wakeups->tid));

	if (!thread)
		return;
	if (state->context->cpu_wide)
		note_present(tracker, thread);
	wakeups_note(wakeups, &tracker->table, &tracker->switch_samples.sites, record, thread);
}

/* A new thread is ready only from here. Its parent may have been preempted since the fork. */
static void take_first_wake(struct sched_state *state, const struct perf_record *record)
{
	struct thread *thread =
		thread_of(state, tracepoint_number(record->raw, state->events.new_pid));

	if (thread && thread->forked_by)
		thread->left = record->time;
}

static bool before(void *context, u32 event, const struct perf_record *record)
{
	struct sched_state *state = context;

	if (!state->started && record->header->type == PERF_RECORD_SAMPLE)
		start(state);
	state->time = MAX(state->time, record->time);
	return false;
}

/* The feed has counted the sample, under the thread that was running when it was taken. */
static void after(void *context, u32 event, const struct perf_record *record)
{
	struct sched_state *state = context;

	if (record->header->type != PERF_RECORD_SAMPLE || !record->time)
		return;
	if (event == state->events.switches)
		take_switch(state, record);
	else if (event == state->events.wakes)
		take_wake(state, record);
	else if (event == state->events.first_wakes)
		take_first_wake(state, record);
}

static bool has_timed_event(const struct import_context *context)
{
	for (u32 i = 0; i < context->file->events.count; i++) {
		const struct perf_file_event *event = &context->file->events.at[i];

		if (context->contents->events.at[i].nr_samples &&
		    event_unit_of(event->attr.type, event->attr.config, event->name) != UNIT_EVENTS)
			return true;
	}
	return false;
}

static void finish(void *context)
{
	struct sched_state *state = context;

	/* With no periods to weigh, the threads' times are those between their switches. */
	if (!has_timed_event(state->context))
		writer_info(state->context->writer, "weights", "");
	map_for_each(slot, &state->tracker->table.threads)
		sched_waits_leave_open(state->tracker, map_slot_pointer(slot), state->time);
}

const struct sample_reader sched_reader = { create, fields_used, before, after, finish, destroy };
