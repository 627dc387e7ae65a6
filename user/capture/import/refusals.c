// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/refusals.h"
#include "capture/import/traces.h"
#include "capture/import/unused.h"

#define RECORD_AGAIN "copy it again, or record again"

static struct error *refuse(const struct perf_file *file, const char *cause, const char *remedy)
{
	return error_remedy(error_create("%s is a perf.data file %s", file->name, cause), "%s",
			    remedy);
}

static bool needs_parts(const struct perf_file *file)
{
	struct cursor version = file->features[FEATURE_FOLDER];

	/* Version 0 is a folder from --kcore, whose samples are in the main file. */
	return version.left ? cursor_u64(&version) : false;
}

static bool takes_samples(const struct perf_file_event *event)
{
	return event->attr.sample_period && !attr_is_dummy(&event->attr);
}

static bool cannot_tell_events_apart(const struct perf_file *file)
{
	size_t count = 0;

	vec_for_each(event, &file->events)
		count += takes_samples(event);
	return count > 1 &&
	       !(file->events.at->attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER));
}

static struct error *refuse_trace(const struct perf_file *file, const struct contents *contents)
{
	auto_free char *cause = xformat("with %s and no samples", trace_title(contents));
	auto_free char *remedy = trace_remedy(file, contents);

	return refuse(file, cause, remedy);
}

static struct error *refuse_left_out(const struct perf_file *file, const struct contents *contents)
{
	auto_free char *list = unused_list_samples(contents);
	auto_free char *cause = xformat("with no samples that wplat can use: it has %s", list);

	return refuse(file, cause,
		      contents->nr_omitted[OMITTED_IDLE] ? "record while something runs" :
							   "read it with perf report");
}

static struct error *refuse_quiet_events(const struct perf_file *file)
{
	const struct perf_file_event *first = NULL;
	auto_free char *cause = NULL;
	bool occasional = true;
	size_t count = 0;

	vec_for_each(event, &file->events) {
		if (!takes_samples(event))
			continue;
		if (trace_is_event(event))
			return refuse(
				file, "with no samples, and no trace from which to make any",
				"if perf inject wrote it, run that where the traced programs are");
		first = first ?: event;
		occasional &= attr_is_occasional(&event->attr);
		count++;
	}
	if (!first)
		return refuse(file, "with no samples: none of its events was set to take any",
			      "record without --no-samples, and with an event such as cpu-clock");
	if (!occasional)
		return refuse(file, "with no samples",
			      "record for longer, or raise -F or lower -c");
	cause = xformat("with no samples: %s%s did not happen%s", first->name,
			count > 1 ? " and its other events" : "",
			first->attr.freq || first->attr.sample_period == 1 ? "" : " often enough");
	return refuse(file, cause, "record while that happens, with -c 1 and with -a if need be");
}

struct error *refusal_of(const struct import_request *request, const struct perf_file *file,
			 const struct contents *contents)
{
	if (needs_parts(file) && !request->parts.count)
		return refuse(file,
			      "from --threads, whose samples are in data.0 and its neighbours",
			      request->is_folder ? "copy the whole folder" :
						   "give -i the folder that holds them all");
	if (contents->nr_samples && cannot_tell_events_apart(file))
		return refuse(file, "whose samples do not say which of its events they are of",
			      "record with --sample-identifier");
	if (contents->nr_samples)
		return NULL;
	if (perf_file_has(file, FEATURE_STAT) || contents->nr_records[TOOL_STAT])
		return refuse(file, "from perf stat record, with counts and no samples",
			      "read it with perf stat report, or use perf record");
	if (contents->nr_records[TOOL_SCHEDSTAT_CPU])
		return refuse(file, "from perf sched stats, with counts and no samples",
			      "read it with perf sched stats report, or use perf record");
	if (contents->trace_bytes)
		return refuse_trace(file, contents);
	if (contents->end == STREAM_DAMAGED)
		return refuse(file, "that is damaged before its first sample", RECORD_AGAIN);
	if (contents->nr_records[PERF_RECORD_SAMPLE])
		return refuse_left_out(file, contents);
	if (contents->end == STREAM_CUT_SHORT)
		return refuse(file, "that is cut short before its first sample", RECORD_AGAIN);
	if (contents->lost_in_rings || contents->lost_by_events || contents->lost_in_hardware)
		return refuse(file, "whose samples were all lost", "record with a larger -m");
	if (contents->lost_by_filter)
		return refuse(file, "whose samples were all dropped by its filter",
			      "record with a wider --filter");
	return refuse_quiet_events(file);
}
