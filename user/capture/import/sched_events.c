// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/sched_events.h"
#include "capture/import/tracing_data.h"

#define NEEDED_FIELDS (PERF_SAMPLE_RAW | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
/* The bits of prev_state that mean a sleep. The one for a preemption has moved among those above. */
#define SLEEP_STATES 0xff
/* Lost records break a CPU's series of switches now and then. A filter does so all the time. */
#define MIN_LINKS_PER_BREAK 4

/* Returns its format, if the file has a sample for each time that the tracepoint was hit. */
static char *find_event(const struct perf_file *file, const char *wanted, u32 *index)
{
	vec_for_each(event, &file->events) {
		const struct perf_event_attr *attr = &event->attr;
		auto_free char *name = NULL;

		if (attr->type != PERF_TYPE_TRACEPOINT || attr->freq || attr->sample_period != 1 ||
		    (attr->sample_type & NEEDED_FIELDS) != NEEDED_FIELDS)
			continue;
		name = tracing_data_name(file->tracing_data, attr->config);
		if (!name || strcmp(name, wanted) != 0)
			continue;
		*index = event - file->events.at;
		return tracing_data_format(file->tracing_data, attr->config);
	}
	return NULL;
}

static void find_switches(struct sched_events *events, const struct perf_file *file)
{
	u32 index;
	auto_free char *format = find_event(file, "sched:sched_switch", &index);

	if (!format)
		return;
	events->prev_pid = tracepoint_find_field(format, "prev_pid");
	events->prev_comm = tracepoint_find_field(format, "prev_comm");
	events->prev_state = tracepoint_find_field(format, "prev_state");
	events->next_pid = tracepoint_find_field(format, "next_pid");
	events->next_comm = tracepoint_find_field(format, "next_comm");
	if (events->prev_pid.size && events->prev_state.size && events->next_pid.size)
		events->switches = index;
}

/* sched_waking is hit in the waker. sched_wakeup may be hit later, on the CPU that is woken. */
static void find_wakes(struct sched_events *events, const struct perf_file *file)
{
	u32 index;
	auto_free char *format = find_event(file, "sched:sched_waking", &index) ?:
					 find_event(file, "sched:sched_wakeup", &index);

	if (format && wakeups_read_format(&events->wakeups, format))
		events->wakes = index;
}

static void find_first_wakes(struct sched_events *events, const struct perf_file *file)
{
	auto_free char *format = find_event(file, "sched:sched_wakeup_new", &events->first_wakes);

	if (format)
		events->new_pid = tracepoint_find_field(format, "pid");
}

struct sched_switch sched_events_read_switch(const struct sched_events *events,
					     const struct perf_record *sample)
{
	struct sched_switch read = {
		.leaving = tracepoint_number(sample->raw, events->prev_pid),
		.entering = tracepoint_number(sample->raw, events->next_pid),
		.preempted = !(tracepoint_number(sample->raw, events->prev_state) & SLEEP_STATES),
	};

	tracepoint_text(sample->raw, events->prev_comm, read.leaving_comm, WPLAT_COMM_LEN);
	tracepoint_text(sample->raw, events->next_comm, read.entering_comm, WPLAT_COMM_LEN);
	return read;
}

struct first_pass {
	struct sched_events *events;
	struct map current; /* by CPU: 1 + the id of the thread that it was last given to */
	u64 nr_links;
};

static void inspect(struct perf_record *sample, u32 event, void *context)
{
	struct first_pass *pass = context;
	struct sched_events *events = pass->events;
	struct sched_switch read;
	u64 expected;

	if (sample->header->type != PERF_RECORD_SAMPLE)
		return;
	events->began = events->began ?: sample->time;
	if (event != events->switches)
		return;
	read = sched_events_read_switch(events, sample);
	expected = map_get(&pass->current, sample->cpu);
	if (!expected)
		map_set(&events->firsts, sample->cpu, read.leaving + 1ULL);
	else if (expected == read.leaving + 1ULL)
		pass->nr_links++;
	else
		events->nr_breaks++;
	map_set(&pass->current, sample->cpu, read.entering + 1ULL);
	if (sample->tid == PERF_NO_TASK || sample->pid == PERF_NO_TASK)
		return;
	events->in_namespace |= sample->tid != read.leaving;
	if (sample->tid && !map_get(&events->tasks, read.leaving))
		map_set(&events->tasks, read.leaving, (u64)sample->pid << 32 | sample->tid);
}

bool sched_events_init(struct sched_events *events, const struct perf_file *file,
		       const cursor_vec *parts)
{
	struct first_pass pass = { .events = events };

	*events = (struct sched_events){ .switches = NO_SCHED_EVENT,
					 .wakes = NO_SCHED_EVENT,
					 .first_wakes = NO_SCHED_EVENT };
	find_switches(events, file);
	find_wakes(events, file);
	find_first_wakes(events, file);
	if (events->switches == NO_SCHED_EVENT)
		return events->wakes != NO_SCHED_EVENT;
	perf_order_for_each(file, parts, false, inspect, &pass);
	map_deinit(&pass.current);
	events->are_linked = pass.nr_links > events->nr_breaks * MIN_LINKS_PER_BREAK;
	return true;
}

void sched_events_deinit(struct sched_events *events)
{
	wakeups_forget_names(&events->wakeups);
	map_deinit(&events->tasks);
	map_deinit(&events->firsts);
}
