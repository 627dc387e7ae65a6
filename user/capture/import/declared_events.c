// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/unit.h"
#include "capture/import/declared_events.h"
#include "capture/import/traces.h"

static bool stands_alone(const struct declared_events *events, u32 index)
{
	const struct event_contents *contents = &events->contents->events.at[index];
	const struct perf_file_event *event = &events->file->events.at[index];

	return contents->nr_samples || (event->attr.sample_period && !contents->is_member &&
					!attr_is_dummy(&event->attr) && !trace_is_event(event));
}

enum event_unit declared_events_unit(const struct declared_events *events, u32 index)
{
	const struct perf_file_event *event = &events->file->events.at[index];
	const struct perf_event_attr *attr = &event->attr;

	if (attr_is_clock(attr))
		return events->contents->events.at[index].periods > events->most_cpu_ns ?
			       UNIT_EVENTS :
			       UNIT_NANOSECONDS;
	/* Only its samples can be counted. */
	if (attr->freq && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)))
		return UNIT_EVENTS;
	return event_unit_of(attr->type, attr->config, event->name);
}

static u32 declare(struct declared_events *events, u32 index, bool is_member)
{
	const struct perf_file_event *event = &events->file->events.at[index];
	u64 rate = is_member ? 0 : event->attr.sample_period;

	*vec_push(&events->indexes) = index;
	return writer_event(events->writer, &(struct event_spec){
						    .name = event->name,
						    .unit = declared_events_unit(events, index),
						    .is_member = is_member,
						    .frequency = event->attr.freq ? rate : 0,
						    .period = event->attr.freq ? 0 : rate,
					    });
}

/* The one that samples need not lead its group: slots and traces lead, and cannot. */
static void declare_members(struct declared_events *events, u32 index, size_t *room)
{
	const u32_vec *group = &events->contents->events.at[index].group;
	struct declared_event *declared = &events->by_index[index];
	u32 own = 0;

	while (own < group->count && group->at[own] != index)
		own++;
	if (own == group->count || group->count - 1 > *room)
		return;
	*room -= group->count - 1;
	declared->nr_counters = group->count;
	declared->own_counter = own;
	for (u32 i = 0; i < group->count; i++)
		if (i != own)
			declare(events, group->at[i], true);
}

void declared_events_init(struct declared_events *events, const struct perf_file *file,
			  const struct contents *contents, u64 most_cpu_ns, struct writer *writer)
{
	size_t room = FORMAT_MAX_EVENTS;

	*events = (struct declared_events){
		.file = file,
		.contents = contents,
		.writer = writer,
		.by_index = xcalloc_array(file->events.count, sizeof(*events->by_index)),
		.most_cpu_ns = most_cpu_ns,
	};
	for (u32 index = 0; index < file->events.count; index++)
		room -= stands_alone(events, index);
	for (u32 index = 0; index < file->events.count; index++) {
		if (!stands_alone(events, index))
			continue;
		events->by_index[index].id = declare(events, index, false);
		declare_members(events, index, &room);
	}
}

void declared_events_deinit(struct declared_events *events)
{
	free(events->by_index);
	vec_deinit(&events->indexes);
	vec_deinit(&events->counts);
}

void declared_events_label(struct declared_events *events, u32 index, struct perf_record *sample)
{
	const struct perf_event_attr *attr = &events->file->events.at[index].attr;
	const struct declared_event *declared = &events->by_index[index];
	size_t each = sizeof(u64) * (1 + __builtin_popcountll(attr->read_format &
							      (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
	struct cursor all, before, own;

	sample->event = declared->id;
	sample->period = period_of(attr, sample);
	if (!(attr->read_format & PERF_FORMAT_GROUP))
		return;
	all = cursor_take(&sample->counts, declared->nr_counters * each);
	sample->counts = all;
	if (!declared->own_counter || !all.left)
		return;
	before = cursor_take(&all, declared->own_counter * each);
	own = cursor_take(&all, each);
	events->counts.count = 0;
	bytes_append(&events->counts, own.at, own.left);
	bytes_append(&events->counts, before.at, before.left);
	bytes_append(&events->counts, all.at, all.left);
	sample->counts = cursor_over(events->counts.at, events->counts.count);
}
