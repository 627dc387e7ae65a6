// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "capture/import/contents.h"
#include "store/events.h"
#include "util/perf_abi.h"

#define OFF_CPU_EVENT "offcpu-time"
#define MIN_CLOCK_PERIOD 10000 /* the kernel's timer is no faster, whatever it was asked for */
#define ID_INDEX_WORDS 4
/* The fields that mean something whatever their value. */
#define PLAIN_FIELDS                                                                       \
	(PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_AUX |               \
	 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_REGS_USER | \
	 PERF_SAMPLE_STACK_USER)

bool attr_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool attr_is_occasional(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_SOFTWARE && !attr_is_clock(attr)) ||
	       attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
}

bool attr_is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

u64 period_of(const struct perf_event_attr *attr, const struct perf_record *sample)
{
	u64 period = sample->period;

	if (attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
		period = attr_is_clock(attr) ? NS_PER_S / MAX(attr->sample_freq, 1) : 1;
	return attr_is_clock(attr) ? MAX(period, MIN_CLOCK_PERIOD) : period;
}

/* An interrupt's tracepoint counts wherever it fires, but the idle task's cycles are no work. */
enum omission omission_of(const struct perf_file_event *event, const struct perf_record *sample)
{
	if (!(event->attr.sample_type & PERF_SAMPLE_TID))
		return OMITTED_NO_THREAD;
	if (event->attr.type == PERF_TYPE_SOFTWARE && !strcmp(event->name, OFF_CPU_EVENT))
		return OMITTED_OFF_CPU;
	if (sample->tid == PERF_NO_TASK || sample->pid == PERF_NO_TASK)
		return OMITTED_RELEASED;
	return sample->tid || attr_is_occasional(&event->attr) ? OMITTED_NOT : OMITTED_IDLE;
}

/* --call-graph dwarf asks for addresses and their sources, which most events leave blank. */
static u64 fields_with_values(const struct perf_event_attr *attr, const struct perf_record *sample)
{
	union perf_mem_data_src source = { sample->data_src };

	return attr->sample_type & (PLAIN_FIELDS | (sample->addr ? PERF_SAMPLE_ADDR : 0) |
				    (sample->phys_addr ? PERF_SAMPLE_PHYS_ADDR : 0) |
				    (sample->weight ? PERF_SAMPLE_WEIGHT_TYPE : 0) |
				    (source.mem_op & ~PERF_MEM_OP_NA ? PERF_SAMPLE_DATA_SRC : 0) |
				    (sample->raw.left > sizeof(u32) ? PERF_SAMPLE_RAW : 0) |
				    (sample->branches.left ? PERF_SAMPLE_BRANCH_STACK : 0));
}

static void note_time(struct contents *contents, u64 time)
{
	if (!time)
		return;
	contents->began = MIN(contents->began ?: time, time);
	contents->ended = MAX(contents->ended, time);
}

static void find_group(struct contents *contents, const struct perf_file *file, u32 leader,
		       struct cursor counts)
{
	const struct perf_event_attr *attr = &file->events.at[leader].attr;
	u32_vec *group = &contents->events.at[leader].group;
	struct perf_count count;

	while (group->count < FORMAT_MAX_GROUP && perf_counts_next(&counts, attr, &count)) {
		u64 number = attr->read_format & PERF_FORMAT_ID ?
				     map_get(&file->event_of_id, count.id) :
				     leader + group->count + 1;

		if (!number || number > file->events.count)
			break;
		*vec_push(group) = number - 1;
		contents->events.at[number - 1].is_member |= number - 1 != leader;
	}
	contents->has_long_group |= counts.left;
}

static void take_sample(struct contents *contents, const struct perf_file *file, u32 index,
			const struct perf_record *sample)
{
	const struct perf_event_attr *attr = &file->events.at[index].attr;
	enum omission omission = omission_of(&file->events.at[index], sample);
	struct event_contents *event = &contents->events.at[index];
	u64 period = period_of(attr, sample);

	note_time(contents, sample->time);
	contents->nr_omitted[omission]++;
	if (omission)
		return;
	if (!event->nr_samples && attr->read_format & PERF_FORMAT_GROUP)
		find_group(contents, file, index, sample->counts);
	contents->nr_samples++;
	contents->nr_narrow_stacks += sample->user_stack.left && !sample->regs_mask;
	event->nr_samples++;
	event->periods += MIN(period, ~event->periods);
	event->fields |= fields_with_values(attr, sample);
	if (attr_is_clock(attr) && sample->time > period)
		event->began = MIN(event->began ?: ~0ULL, sample->time - period);
	map_set(&contents->pids, sample->pid, 1);
}

static void take_lost_samples(struct contents *contents, const struct perf_event_attr *attr,
			      const struct perf_record *record)
{
	struct cursor body = record->body;
	u64 count = cursor_u64(&body);

	if (record->header->misc & MISC_LOST_BY_FILTER)
		contents->lost_by_filter += count;
	else if (!record->time && attr->read_format & PERF_FORMAT_LOST)
		contents->lost_by_events += count;
	else
		contents->lost_in_hardware += count;
}

/* Mappings do not date the recording: simpleperf gives those of generated code other clocks' times. */
static void take_sideband(struct contents *contents, const struct perf_event_attr *attr,
			  const struct perf_record *record)
{
	struct cursor body = record->body;

	cursor_u64(&body);
	switch (record->header->type) {
	case PERF_RECORD_COMM:
		if (record->header->misc & PERF_RECORD_MISC_COMM_EXEC && !*contents->first_program)
			snprintf(contents->first_program, sizeof(contents->first_program), "%s",
				 cursor_text(&body));
		contents->made_up_late |= !record->time && contents->ended;
		note_time(contents, record->time);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		note_time(contents, record->time);
		break;
	case PERF_RECORD_LOST:
		contents->lost_in_rings += cursor_u64(&body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		take_lost_samples(contents, attr, record);
		break;
	default:
		if (kernel_maps_has(record))
			kernel_maps_take(&contents->kernel, record);
	}
}

/* Each entry is a counter's id, its ring, its CPU and its thread. */
static void take_id_index(struct contents *contents, const struct perf_file *file,
			  struct cursor body)
{
	for (u64 count = cursor_u64(&body); count && !body.failed; count--) {
		u64 entry[ID_INDEX_WORDS], number;

		cursor_copy(&body, entry, sizeof(entry));
		number = map_get(&file->event_of_id, entry[0]);
		contents->has_thread_events |= number && (u32)entry[3] != PERF_NO_TASK &&
					       !attr_is_dummy(&file->events.at[number - 1].attr);
	}
}

static void take_tool_record(struct contents *contents, const struct perf_file *file,
			     const struct perf_event_header *header)
{
	struct cursor body = cursor_over(header + 1, header->size - sizeof(*header));

	if (header->type == TOOL_ID_INDEX)
		take_id_index(contents, file, body);
	else if (header->type == TOOL_TRACE_INFO)
		contents->trace_type = cursor_u32(&body);
	else if (header->type == TOOL_TRACE)
		contents->trace_bytes += cursor_u64(&body);
}

static void take_record(struct contents *contents, const struct perf_file *file,
			const struct perf_event_header *header)
{
	struct perf_record record;
	enum decode_fault fault;
	u32 event = 0;

	if (header->type >= SIMPLEPERF_RECORDS && perf_file_is_simpleperfs(file))
		contents->nr_simpleperf_records++;
	else
		contents->nr_records[header->type < NR_RECORD_TYPES ? header->type : 0]++;
	if (header->type >= TOOL_ATTR) {
		take_tool_record(contents, file, header);
		return;
	}
	fault = perf_file_decode(file, header, &record, &event);
	if (fault == DECODE_BAD_TIME &&
	    omission_of(&file->events.at[event], &record) == OMITTED_OFF_CPU)
		contents->nr_omitted[OMITTED_OFF_CPU]++;
	else
		contents->nr_faults[fault]++;
	if (fault)
		return;
	callchains_gather(&contents->chains, &file->events.at[event].attr, &record);
	if (header->type == PERF_RECORD_SAMPLE)
		take_sample(contents, file, event, &record);
	else
		take_sideband(contents, &file->events.at[event].attr, &record);
}

static void take_stream(struct contents *contents, const struct perf_file *file, struct cursor in)
{
	struct perf_stream stream = { .in = in };
	const struct perf_event_header *header;

	while ((header = perf_stream_next(&stream)))
		take_record(contents, file, header);
	contents->end = MAX(contents->end, stream.end);
	contents->unread_bytes += stream.unread;
	perf_stream_deinit(&stream);
}

void contents_init(struct contents *contents, struct perf_file *file, const cursor_vec *parts)
{
	*contents = (struct contents){ .end = file->cut_short ? STREAM_CUT_SHORT : STREAM_WHOLE };
	vec_reach(&contents->events, file->events.count - 1);
	vec_for_each(part, parts)
		take_stream(contents, file, *part);
	take_stream(contents, file, file->data);
	kernel_maps_finish(&contents->kernel, file);
}

void contents_deinit(struct contents *contents)
{
	vec_for_each(event, &contents->events)
		vec_deinit(&event->group);
	vec_deinit(&contents->events);
	map_deinit(&contents->pids);
	callchains_deinit(&contents->chains);
	kernel_maps_deinit(&contents->kernel);
}
