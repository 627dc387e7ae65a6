// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "capture/base/hardware_record.h"
#include "capture/import/data_maps.h"
#include "capture/import/hardware_reader.h"
#include "store/events.h"
#include "store/imported.h"
#include "util/perf_abi.h"

#define NOT_DECLARED (~0U)
#define MEMORY_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE)

struct hardware_state {
	struct import_context *context;
	enum hardware_view view;
	u32 *declared; /* by the file's event: the recording's, or NOT_DECLARED */
	struct data_maps maps;
};

/* The fields of the event that have values, and that @view reads. */
static u64 fields_in_view(const struct import_context *context, u32 event, enum hardware_view view)
{
	const struct perf_event_attr *attr = &context->file->events.at[event].attr;
	u64 fields = context->contents->events.at[event].fields;

	/* With --call-graph lbr, the field of branches holds the callers. */
	if (view == VIEW_OF_BRANCHES)
		return attr_has_lbr_stacks(attr) ? 0 : fields & PERF_SAMPLE_BRANCH_STACK;
	if (view == VIEW_OF_CACHE_LINES && !(fields & PERF_SAMPLE_DATA_SRC))
		return 0;
	return fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC) ? fields & MEMORY_FIELDS : 0;
}

static bool has_view(const struct import_context *context, enum hardware_view view)
{
	for (u32 event = 0; event < context->file->events.count; event++)
		if (fields_in_view(context, event, view))
			return true;
	return false;
}

static void declare_events(struct hardware_state *state)
{
	struct import_context *context = state->context;
	const struct perf_file *file = context->file;
	u32 flags = HARDWARE_HAS_CPUS;
	u32 latest = NOT_DECLARED;

	state->declared = xcalloc_array(file->events.count, sizeof(u32));
	vec_for_each(event, &file->events) {
		bool together = state->view == VIEW_OF_CACHE_LINES;
		struct event_spec spec = { .name = together ? "loads and stores" : event->name };

		state->declared[event - file->events.at] = NOT_DECLARED;
		if (!fields_in_view(context, event - file->events.at, state->view))
			continue;
		if (!together || latest == NOT_DECLARED)
			latest = writer_event(context->writer, &spec);
		state->declared[event - file->events.at] = latest;
		if (!(event->attr.sample_type & PERF_SAMPLE_CPU))
			flags &= ~HARDWARE_HAS_CPUS;
	}
	writer_hardware_kind(context->writer,
			     state->view == VIEW_OF_BRANCHES ? HARDWARE_BRANCHES : HARDWARE_MEMORY,
			     flags);
	context->has_own_events = true;
}

static void *create(struct import_context *context)
{
	enum hardware_view view = context->request->view;
	bool branches = has_view(context, VIEW_OF_BRANCHES);
	bool memory = has_view(context, VIEW_OF_MEMORY);
	struct hardware_state *state;

	if (view && !has_view(context, view))
		context->error = hardware_view_refuse(view, context->file->name);
	if (context->error || !(branches || memory))
		return NULL;
	if (branches)
		writer_info(context->writer, HAS_BRANCHES_KEY, "yes");
	if (memory)
		writer_info(context->writer, HAS_MEMORY_KEY,
			    has_view(context, VIEW_OF_CACHE_LINES) ? "sources" : "addresses");
	state = xnew(struct hardware_state);
	*state = (struct hardware_state){ context, .view = view };
	data_maps_init(&state->maps);
	if (view)
		declare_events(state);
	return state;
}

static u64 fields_used(const void *context, u32 event)
{
	const struct hardware_state *state = context;

	return fields_in_view(state->context, event, VIEW_OF_BRANCHES) |
	       fields_in_view(state->context, event, VIEW_OF_MEMORY);
}

/* The entry goes into the batch, and then a sample that counts @weight. */
static void feed_entry(struct hardware_state *state, u32 event, struct perf_record sample,
		       const struct hardware_entry *entry, const char *object, const char *owner,
		       u64 weight)
{
	struct perf_feed *feed = state->context->feed;
	struct record_hardware *record =
		batch_add(feed->tracker.batch, RECORD_HARDWARE, sample.time,
			  sizeof(*record) + strlen(object) + strlen(owner) + 2);

	record->kind = state->view == VIEW_OF_BRANCHES ? HARDWARE_BRANCHES : HARDWARE_MEMORY;
	record->pid = sample.pid;
	record->entry = *entry;
	stpcpy(stpcpy((char *)(record + 1), object) + 1, owner);
	sample.event = state->declared[event];
	sample.period = weight;
	sample.counts.left = 0;
	feed->keeps_idle_samples = true;
	perf_feed_take(feed, &sample);
}

/* The slots that the hardware had not filled yet are all zeros. */
static bool next_branch(struct cursor *branches, struct hardware_entry *entry)
{
	while (branches->left >= sizeof(struct perf_branch_entry)) {
		struct perf_branch_entry branch;

		cursor_copy(branches, &branch, sizeof(branch));
		*entry = (struct hardware_entry){
			.code_address = branch.from,
			.address = branch.to,
			.bits = branch.mispred * BRANCH_MISPREDICTED |
				branch.predicted * BRANCH_PREDICTED |
				branch.in_tx * BRANCH_IN_TRANSACTION |
				branch.abort * BRANCH_ABORTED,
			.cycles = branch.cycles,
		};
		if (branch.from || branch.to)
			return true;
	}
	return false;
}

static void take_branches(struct hardware_state *state, u32 event, const struct perf_record *record)
{
	struct cursor branches = record->branches;
	struct perf_record bare = *record;
	struct hardware_entry entry;

	bare.callchain.left = 0;
	bare.regs_mask = 0;
	while (next_branch(&branches, &entry))
		feed_entry(state, event, bare, &entry, "", "", 1);
}

static void take_access(struct hardware_state *state, u32 event, const struct perf_record *record)
{
	bool in_parts = record->attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
	struct data_place place = data_maps_find(&state->maps, record->pid, record->addr);
	struct hardware_entry entry = {
		.code_address = record->ip,
		.address = record->addr,
		.bits = record->data_src,
		.position = place.shared ? place.offset : record->addr,
		.cycles = in_parts ? (u32)record->weight : MIN(record->weight, ~0U),
	};
	char process[32] = "";

	if (address_is_in_kernel(record->addr))
		place = (struct data_place){ .object = "[kernel]" };
	else
		snprintf(process, sizeof(process), "process %u", record->pid);
	feed_entry(state, event, *record, &entry, place.object, place.shared ?: process,
		   entry.cycles ?: 1);
}

static bool before(void *context, u32 event, const struct perf_record *record)
{
	struct hardware_state *state = context;

	if (record->header->type != PERF_RECORD_SAMPLE) {
		if (state->view >= VIEW_OF_MEMORY)
			data_maps_take(&state->maps, record);
		return false;
	}
	if (!state->view || state->declared[event] == NOT_DECLARED)
		return false;
	if (state->view == VIEW_OF_BRANCHES)
		take_branches(state, event, record);
	else
		take_access(state, event, record);
	return true;
}

static void destroy(void *context)
{
	struct hardware_state *state = context;

	data_maps_deinit(&state->maps);
	free(state->declared);
	free(state);
}

const struct sample_reader hardware_reader = { create, fields_used, before, .destroy = destroy };
