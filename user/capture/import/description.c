// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>

#include "capture/import/description.h"
#include "util/file.h"
#include "util/text.h"

#define KIB 1024
#define CLOCK_DRIFT 100 /* the timer's clock and the samples' differ by less than a part in this */

static const char *word_after(const struct perf_file *file, const char *wanted)
{
	vec_for_each(word, &file->command_line) {
		if (*word && !strcmp(*word, wanted))
			return word[1] ?: "";
		if (*word && !strcmp(*word, "--"))
			break;
	}
	return NULL;
}

/* The kernel keeps only the start of a long name. */
static const char *program_in_full(const struct perf_file *file, const char *comm)
{
	const char *name = comm;

	vec_for_each(word, &file->command_line)
		if (*word && !strncmp(path_basename(*word), comm, WPLAT_COMM_LEN - 1))
			name = path_basename(*word);
	return name;
}

static void find_scope(struct description *description, const struct perf_file *file,
		       const struct contents *contents)
{
	const char *command = word_after(file, "--");
	bool starts_command = false, whole_machine;

	vec_for_each(event, &file->events)
		starts_command |= event->attr.enable_on_exec;
	description->of_threads = starts_command || contents->has_thread_events;
	whole_machine = contents->nr_records[TOOL_ID_INDEX] ||
			contents->nr_records[PERF_RECORD_SWITCH_CPU_WIDE] ||
			contents->nr_omitted[OMITTED_IDLE] || word_after(file, "-a") ||
			word_after(file, "--all-cpus");
	description->scope_name = path_basename(file->name);
	if (!description->of_threads && whole_machine)
		description->scope_name = "machine";
	else if (starts_command && command && *command)
		description->scope_name = path_basename(command);
	else if (starts_command && *contents->first_program)
		description->scope_name = program_in_full(file, contents->first_program);
	if (!*description->scope_name)
		description->scope_name = file->name;
}

static void find_stacks(struct description *description, const struct perf_file *file,
			const struct contents *contents)
{
	struct utsname here;

	for (size_t i = 0; i < file->events.count; i++) {
		const struct perf_event_attr *attr = &file->events.at[i].attr;

		if (!contents->events.at[i].nr_samples)
			continue;
		description->has_lbr_stacks |= attr_has_lbr_stacks(attr);
		if (attr->sample_type & PERF_SAMPLE_STACK_USER)
			description->stacks = STACKS_DWARF;
		else if (description->stacks == STACKS_NONE &&
			 (attr->sample_type & PERF_SAMPLE_CALLCHAIN || attr_has_lbr_stacks(attr)))
			description->stacks = STACKS_FRAME_POINTERS;
	}
	description->unwinds =
		!*file->machine || uname(&here) || !strcmp(here.machine, file->machine);
}

static u64 cpu_time_in(const struct perf_file *file, u64 ns)
{
	u64 product;

	return !file->nr_cpus || __builtin_mul_overflow(ns, file->nr_cpus, &product) ? ~0ULL :
										       product;
}

/*
 * A clock's first sample stands for time before it. With switches that time would be shown as
 * idle, so it is then taken in only where the samples would not fit otherwise.
 */
static void find_times(struct description *description, const struct perf_file *file,
		       const struct contents *contents)
{
	u64 elapsed_ns = contents->ended - contents->began;

	description->began = contents->began ?: 1;
	description->ended = contents->ended ?: 1;
	vec_for_each(event, &contents->events)
		if (event->began && (!contents_has_switches(contents) ||
				     event->periods > cpu_time_in(file, elapsed_ns)))
			description->began = MIN(description->began, event->began);
	elapsed_ns = description->ended - description->began;
	description->most_cpu_ns =
		contents->ended ? cpu_time_in(file, elapsed_ns + elapsed_ns / CLOCK_DRIFT) : ~0ULL;
}

void description_init(struct description *description, const struct perf_file *file,
		      const struct contents *contents)
{
	*description = (struct description){ .stacks = STACKS_NONE };
	find_scope(description, file, contents);
	find_stacks(description, file, contents);
	find_times(description, file, contents);
}

/* With -k, perf notes the time of day at one reading of the samples' clock. */
static void write_date(const struct description *description, struct cursor in,
		       struct writer *writer)
{
	u64 date_ns, clock_ns;

	cursor_u64(&in);
	date_ns = cursor_u64(&in);
	clock_ns = cursor_u64(&in);
	if (in.failed || date_ns <= clock_ns || date_ns >> FORMAT_TIME_BITS)
		return;
	writer_info_number(writer, "clock-zero", date_ns - clock_ns);
	writer_info_number(writer, "date", (date_ns - clock_ns + description->began) / NS_PER_S);
}

void description_write(const struct description *description, const struct perf_file *file,
		       struct writer *writer)
{
	auto_free char *command = text_join_quoted(file->command_line.at);
	struct cursor memory = file->features[FEATURE_MEMORY];

	writer_info(writer, "engine", "perf");
	writer_info(writer, "command", command);
	writer_info(writer, "host", file->host);
	writer_info(writer, "kernel", file->release);
	writer_info(writer, "machine", file->machine);
	writer_info(writer, "processor", perf_file_text(file, FEATURE_PROCESSOR));
	writer_info_number(writer, "memory", cursor_u64(&memory) * KIB);
	writer_info_number(writer, "cpus", file->nr_cpus);
	writer_info(writer, "stacks",
		    description->has_lbr_stacks ? "lbr" : stack_method_name(description->stacks));
	write_date(description, file->features[FEATURE_CLOCK_DATA], writer);
}
