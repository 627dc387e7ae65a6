// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <time.h>

#include "capture/import/perf_import.h"
#include "capture/import/sample_readers.h"
#include "capture/recorder/recorder.h"
#include "util/file.h"
#include "util/text.h"

#define BATCH_BYTES (1 << 20)
#define MAX_RUNNING 8192 /* the most CPUs that Linux supports */
/* Records wait for the end of the next round to be sorted. A file without rounds is cut here. */
#define MAX_WAITING_BYTES (1UL << 30)
#define KERNEL_MAPPING "[kernel.kallsyms]"

struct waiting {
	u64 time;
	size_t offset;
};

struct import {
	struct perf_file file;
	int event; /* whose samples are used */
	bool has_switches;
	bool cpu_wide;
	bool foreign; /* from another architecture, so its registers mean nothing here */

	/* perf drains one ring after another, so only a record from two rounds back is in order. */
	byte_vec bytes;
	VEC(struct waiting) waiting;
	u64 latest;
	u64 latest_at_round;

	struct capture_options options;
	struct file_table files;
	struct kernel_source kernel;
	struct perf_feed feed;
	struct recorder *recorder;
	struct import_context context;
	struct sample_readers readers;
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

/* The kernel's mapping is named for a symbol, and has that symbol's address as its offset. */
static void note_kernel(struct import *import, const struct perf_record *record)
{
	struct cursor body = record->body;
	const char *name;
	u64 address;

	cursor_take(&body, 3 * sizeof(u64));
	address = cursor_u64(&body);
	if (record->header->type == PERF_RECORD_MMAP2) {
		u8 identity[32];

		cursor_copy(&body, identity, sizeof(identity));
		if (record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			build_id_format(identity + 4, identity[0], import->kernel.build_id);
	}
	name = cursor_text(&body);
	if (!strcmp(name, KERNEL_MAPPING "_text"))
		import->kernel.text_address = address;
}

static void feed_record(struct import *import, const struct perf_event_header *header)
{
	int event = perf_file_event_of(&import->file, header);
	struct perf_record record;

	perf_record_parse(&record, &import->file.events.at[event].attr, header);
	if ((header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2) &&
	    (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		note_kernel(import, &record);
		return;
	}
	if (import->foreign)
		record.regs_mask = 0;
	/* Made-up records say that they are from CPU 0. */
	if (!record.time)
		record.cpu = PERF_NO_CPU;
	if (!import->feed.tracker.ledgers.began &&
	    (record.time || header->type == PERF_RECORD_SAMPLE))
		user_ledgers_start(&import->feed.tracker.ledgers, record.time ?: 1);
	import->time = MAX(import->time, record.time);
	if (!sample_readers_before(&import->readers, event, &record) &&
	    (header->type != PERF_RECORD_SAMPLE || event == import->event))
		perf_feed_take(&import->feed, &record);
	sample_readers_after(&import->readers, event, &record);
	if (import->batch.count > BATCH_BYTES)
		flush_batch(import);
}

static int compare_waiting(const void *left, const void *right)
{
	const struct waiting *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->offset, b->offset);
}

static void release_until(struct import *import, u64 time)
{
	byte_vec kept = {};
	size_t count = 0;

	vec_sort(&import->waiting, compare_waiting);
	vec_for_each(waiting, &import->waiting) {
		const struct perf_event_header *header =
			(const void *)(import->bytes.at + waiting->offset);

		if (waiting->time <= time) {
			feed_record(import, header);
			continue;
		}
		import->waiting.at[count++] = (struct waiting){ waiting->time, kept.count };
		memcpy(vec_extend(&kept, roundup(header->size, 8)), header, header->size);
	}
	import->waiting.count = count;
	vec_deinit(&import->bytes);
	import->bytes = kept;
}

static void sort_record(const struct perf_event_header *header, void *context)
{
	struct import *import = context;
	struct perf_record record;
	int event;

	if (!header) {
		release_until(import, import->latest_at_round);
		import->latest_at_round = import->latest;
		return;
	}
	event = perf_file_event_of(&import->file, header);
	if (event < 0 || !perf_record_parse(&record, &import->file.events.at[event].attr, header) ||
	    record.time >> FORMAT_TIME_BITS)
		return;
	import->latest = MAX(import->latest, record.time);
	*vec_push(&import->waiting) = (struct waiting){ record.time, import->bytes.count };
	memcpy(vec_extend(&import->bytes, roundup(header->size, 8)), header, header->size);
	if (import->bytes.count > MAX_WAITING_BYTES)
		release_until(import, import->latest);
}

/* A hybrid CPU's file has one event for each kind of core, and the first may have no samples. */
static void inspect_record(const struct perf_event_header *header, void *context)
{
	struct import *import = context;
	int event;

	if (!header)
		return;
	import->cpu_wide |= header->type == PERF_RECORD_SWITCH_CPU_WIDE;
	import->has_switches |= header->type == PERF_RECORD_SWITCH || import->cpu_wide;
	event = header->type == PERF_RECORD_SAMPLE ? perf_file_event_of(&import->file, header) : -1;
	if (event >= 0 && (import->event < 0 || event < import->event))
		import->event = event;
}

/* What perf ran is whatever follows "--", if that is there. */
static const char *scope_name(const struct import *import)
{
	if (import->cpu_wide)
		return "machine";
	vec_for_each(word, &import->file.command_line)
		if (*word && word[1] && !strcmp(*word, "--"))
			return path_basename(word[1]);
	return path_basename(import->file.name);
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_occasional(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	       attr->type == PERF_TYPE_BREAKPOINT;
}

/* Periods of an event that is no clock are scaled so that they add up to the CPU time. */
static double ns_per_period(const struct import *import, struct writer *writer)
{
	const struct perf_event_attr *attr = &import->file.events.at[import->event].attr;
	const struct wplat_ledger *ledger = &import->feed.tracker.named[0]->ledger;
	double cpu_ns = 0;

	if (is_clock(attr) || !import->feed.total_period)
		return 1;
	for (u32 k = 1; k <= ledger->peak; k++)
		cpu_ns += (double)k * (double)ledger->levels[k];
	/* The kernel holds a counter that always runs to the rate. Page faults just come or not. */
	if (!import->has_switches && attr->freq && attr->sample_freq && !is_occasional(attr))
		cpu_ns = (double)import->feed.nr_samples * NS_PER_S / (double)attr->sample_freq;
	if (cpu_ns > 0)
		return cpu_ns / (double)import->feed.total_period;
	writer_info(writer, "unit", "events");
	return 1;
}

static void write_header(const struct import *import, struct writer *writer)
{
	const struct perf_event_attr *attr = &import->file.events.at[import->event].attr;
	const struct perf_file *file = &import->file;
	auto_free char *command =
		file->command_line.count ? text_join_quoted(file->command_line.at) : NULL;

	writer_info(writer, "engine", "perf");
	writer_info(writer, "weights", import->has_switches ? "perf" : "cpu");
	writer_info(writer, "command", command ?: "");
	writer_info(writer, "host", file->host);
	writer_info(writer, "kernel", file->release);
	writer_info(writer, "machine", file->machine);
	writer_info_number(writer, "cpus", file->nr_cpus);
	writer_info(writer, "event", file->events.at[import->event].name);
	writer_info(writer, "clock", is_clock(attr) ? "yes" : "no");
	writer_info_number(writer, attr->freq ? "frequency" : "period", attr->sample_period);
	writer_info(writer, "stacks", stack_method_name(import->options.stacks));
}

static enum stack_method stack_method_of(const struct perf_event_attr *attr)
{
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		return STACKS_DWARF;
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN ? STACKS_FRAME_POINTERS : STACKS_NONE;
}

static bool is_monotonic(const struct perf_event_attr *attr)
{
	return attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
}

static const char *build_id_of(const char *path, void *context)
{
	return perf_file_build_id(context, path);
}

static struct error *convert(struct import *import, struct writer *writer)
{
	struct user_ledgers *ledgers = &import->feed.tracker.ledgers;
	struct error *error;
	struct utsname here;

	import->foreign = *import->file.machine && !uname(&here) &&
			  strcmp(here.machine, import->file.machine) != 0;
	import->options.target =
		(struct target){ .machine = true, .name = (char *)scope_name(import) };
	import->options.stacks = stack_method_of(&import->file.events.at[import->event].attr);
	snprintf(import->kernel.build_id, sizeof(import->kernel.build_id), "%s",
		 perf_file_build_id(&import->file, KERNEL_MAPPING));
	import->kernel.monotonic = is_monotonic(&import->file.events.at[import->event].attr);
	file_table_init(&import->files, false);
	perf_feed_init(&import->feed, &import->options, &import->files, &import->batch,
		       MAX_RUNNING);
	import->feed.sideband.build_id_of = build_id_of;
	import->feed.sideband.context = &import->file;
	import->context = (struct import_context){ &import->file, &import->feed, writer,
						   import->has_switches, import->cpu_wide };
	sample_readers_init(&import->readers, &import->context);
	import->has_switches = import->context.has_switches;
	import->feed.cpu_wide = import->context.cpu_wide;
	import->feed.weigh_by_period = true;
	import->feed.without_switches = !import->has_switches;
	import->recorder = recorder_create(writer, &import->options, &import->kernel);
	write_header(import, writer);

	error = perf_file_for_each(&import->file, sort_record, import);
	release_until(import, ~0ULL);
	sample_readers_finish(&import->readers);
	ledgers->ns_per_period = ns_per_period(import, writer);
	ledgers->wall_unknown = !import->has_switches;
	sched_tracker_checkpoint(&import->feed.tracker, import->time, !import->file.cut_short);
	flush_batch(import);

	recorder_destroy(import->recorder);
	sample_readers_deinit(&import->readers);
	perf_feed_deinit(&import->feed);
	file_table_deinit(&import->files);
	vec_deinit(&import->batch);
	vec_deinit(&import->bytes);
	vec_deinit(&import->waiting);
	return error ?: import->error;
}

struct error *perf_import(const void *bytes, size_t size, const char *name, int output_fd)
{
	auto_free struct import *import = xnew(struct import);
	struct error *error = perf_file_init(&import->file, bytes, size, name);

	import->event = -1;
	error = error ?: perf_file_for_each(&import->file, inspect_record, import);
	if (!error && import->event < 0)
		error = error_remedy(error_create("%s is a perf.data file with no samples", name),
				     "record for longer, or with a higher -F");
	if (!error) {
		struct writer *writer = writer_create(output_fd);

		error = convert(import, writer);
		writer_destroy(writer);
	}
	perf_file_deinit(&import->file);
	return error;
}
