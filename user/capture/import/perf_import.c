// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/cycle_times.h"
#include "capture/import/perf_import.h"
#include "capture/import/perf_order.h"
#include "capture/import/refusals.h"
#include "capture/import/sample_readers.h"
#include "capture/import/unused.h"
#include "capture/recorder/recorder.h"

#define BATCH_BYTES (1 << 20)
#define MAX_RUNNING 8192 /* the most CPUs that Linux supports */

struct import {
	struct perf_file file;
	struct contents contents;
	struct description description;
	struct declared_events events;
	struct cycle_times cycles;
	struct import_context context;
	struct sample_readers readers;

	struct capture_options options;
	struct file_table files;
	struct perf_feed feed;
	struct recorder *recorder;
	byte_vec batch;
	u64 time;
	struct error *error;
};

static void flush_batch(struct import *import)
{
	if (!import->error)
		import->error = recorder_take(import->recorder, &import->batch);
	import->batch.count = 0;
}

/* A trace needs every CPU's switches, but the other threads in them are no part of a command. */
static void narrow_switch(struct import *import, struct perf_record *record,
			  struct perf_event_header *header)
{
	struct cursor body = record->body;
	u32 pid = cursor_u32(&body), parent = cursor_u32(&body);

	if (header->type == PERF_RECORD_FORK && pid != parent &&
	    map_get(&import->contents.pids, parent))
		map_set(&import->contents.pids, pid, 1);
	if (header->type != PERF_RECORD_SWITCH_CPU_WIDE)
		return;
	header->type = PERF_RECORD_SWITCH;
	if (!map_get(&import->contents.pids, record->pid))
		record->pid = record->tid = 0;
}

static void prepare_sample(struct import *import, u32 event, struct perf_record *sample)
{
	const struct perf_event_attr *attr = &import->file.events.at[event].attr;

	if (!import->description.unwinds || !(attr->sample_type & PERF_SAMPLE_STACK_USER))
		sample->regs_mask = 0;
	callchains_complete(&import->contents.chains, attr, sample);
	if (import->context.has_own_events)
		return;
	declared_events_label(&import->events, event, sample);
	cycle_times_take(&import->cycles, sample);
	import->feed.keeps_idle_samples = attr_is_occasional(attr);
}

static bool is_for_feed(const struct import *import, u32 event, const struct perf_record *record)
{
	enum omission omission;

	if (record->header->type != PERF_RECORD_SAMPLE)
		return true;
	/* The feed leaves out the others itself, but it must see their counters. */
	omission = omission_of(&import->file.events.at[event], record);
	return !import->context.has_own_events && omission != OMITTED_OFF_CPU &&
	       omission != OMITTED_NO_THREAD;
}

static void take_record(struct perf_record *original, u32 event, void *context)
{
	struct perf_event_header header = *original->header;
	struct perf_record record = *original;
	struct import *import = context;

	if (kernel_maps_has(&record))
		return;
	record.header = &header;
	/* Made-up records say that they are from CPU 0. */
	if (!record.time)
		record.cpu = PERF_NO_CPU;
	/* A record that came too late to be sorted counts as the latest. */
	if (record.time || header.type == PERF_RECORD_SAMPLE)
		import->time = MAX(import->time, MIN(record.time, import->description.ended));
	if (header.type == PERF_RECORD_SAMPLE ||
	    (record.time && header.type != PERF_RECORD_MMAP && header.type != PERF_RECORD_MMAP2))
		record.time = import->time;
	if (header.type == PERF_RECORD_SAMPLE)
		prepare_sample(import, event, &record);
	else if (import->description.of_threads)
		narrow_switch(import, &record, &header);
	if (!sample_readers_before(&import->readers, event, &record) &&
	    is_for_feed(import, event, &record))
		perf_feed_take(&import->feed, &record);
	sample_readers_after(&import->readers, event, &record);
	if (import->batch.count > BATCH_BYTES)
		flush_batch(import);
}

static const char *build_id_of(const char *path, void *context)
{
	return perf_file_build_id(context, path);
}

static void start(struct import *import, const struct import_request *request,
		  struct writer *writer)
{
	const struct description *description = &import->description;
	struct perf_feed *feed = &import->feed;

	import->options.target =
		(struct target){ .machine = true, .name = (char *)description->scope_name };
	import->options.stacks = description->stacks;
	import->contents.kernel.list_path = request->kernel_list;
	file_table_init(&import->files, false);
	perf_feed_init(feed, &import->options, &import->files, &import->batch, MAX_RUNNING);
	feed->sideband.build_id_of = build_id_of;
	feed->sideband.context = &import->file;
	feed->counts_events = true;
	import->context = (struct import_context){
		.request = request,
		.file = &import->file,
		.contents = &import->contents,
		.feed = feed,
		.writer = writer,
		.of_threads = description->of_threads,
		.has_switches = contents_has_switches(&import->contents) && import->contents.ended,
		.cpu_wide = import->contents.nr_records[PERF_RECORD_SWITCH_CPU_WIDE] &&
			    !description->of_threads,
	};
	description_write(description, &import->file, writer);
	sample_readers_init(&import->readers, &import->context);
	if (!import->context.has_own_events)
		declared_events_init(&import->events, &import->file, &import->contents,
				     description->most_cpu_ns, writer);
	cycle_times_init(&import->cycles, &import->events, description);
	feed->cpu_wide = import->context.cpu_wide;
	feed->without_switches = !import->context.has_switches;
	writer_info(writer, "weights", feed->without_switches ? "cpu" : "perf");
	import->recorder = recorder_create(writer, &import->options, &import->contents.kernel);
	import->time = MIN(MAX(description->began, import->context.began), description->ended);
	user_ledgers_start(&feed->tracker.ledgers, import->time);
}

static void write_notes(struct import *import, struct writer *writer)
{
	const struct contents *contents = &import->contents;
	auto_free char *header = unused_list_header(&import->file);
	auto_free char *data = unused_list_data(&import->file, contents, &import->readers,
						import->description.unwinds);

	writer_info(writer, "unused", data ?: "");
	writer_info(writer, "unused-header", header ?: "");
	if (!contents->ended)
		writer_info(writer, "timestamps", "no");
	vec_for_each(event, &contents->events)
		if (event->began && event->periods > import->description.most_cpu_ns)
			writer_info(writer, "impossible-clock",
				    import->file.events.at[event - contents->events.at].name);
	if (contents->lost_by_events > contents->lost_in_rings)
		batch_add_loss(&import->batch, LOSS_PERF,
			       contents->lost_by_events - contents->lost_in_rings);
	batch_add_loss(&import->batch, LOSS_HARDWARE, contents->lost_in_hardware);
}

static void finish(struct import *import, struct writer *writer)
{
	sample_readers_finish(&import->readers);
	cycle_times_write(&import->cycles, &import->feed);
	/* Its events are counts, which the idle task has too. */
	if (import->context.has_own_events)
		import->contents.nr_omitted[OMITTED_IDLE] = 0;
	write_notes(import, writer);
	sched_tracker_checkpoint(&import->feed.tracker, import->description.ended,
				 import->contents.end == STREAM_WHOLE);
	flush_batch(import);

	recorder_destroy(import->recorder);
	sample_readers_deinit(&import->readers);
	cycle_times_deinit(&import->cycles);
	declared_events_deinit(&import->events);
	perf_feed_deinit(&import->feed);
	file_table_deinit(&import->files);
	vec_deinit(&import->batch);
}

static struct error *convert(struct import *import, const struct import_request *request, int fd)
{
	struct writer *writer = writer_create(fd);

	description_init(&import->description, &import->file, &import->contents);
	start(import, request, writer);
	import->error = import->context.error;
	if (!import->error)
		perf_order_for_each(&import->file, &request->parts, import->contents.made_up_late,
				    take_record, import);
	finish(import, writer);
	writer_destroy(writer);
	return import->error;
}

struct error *perf_import(const struct import_request *request, int output_fd)
{
	auto_free struct import *import = xnew(struct import);
	struct error *error = perf_file_init(&import->file, request->bytes, request->name);

	if (!error) {
		contents_init(&import->contents, &import->file, &request->parts);
		error = refusal_of(request, &import->file, &import->contents) ?:
				convert(import, request, output_fd);
		contents_deinit(&import->contents);
	}
	perf_file_deinit(&import->file);
	return error;
}
