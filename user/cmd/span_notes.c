// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/span_choice.h"
#include "cmd/message.h"
#include "cmd/span_notes.h"
#include "render/export/trace_spans.h"
#include "render/format/style.h"

static void note_distortion(const struct selection *selection)
{
	const struct recording *rec = selection->rec;

	for (u32 kind = 0; kind < recording_nr_span_kinds(rec); kind++)
		if (recording_span_overhead(rec, kind) > SPAN_DISTORTION)
			message_warn(error_remedy(
				error_create(
					"the probes of %s took about %.0f%% of the CPU time, which distorts the program",
					span_kind_name(rec, kind),
					100 * recording_span_overhead(rec, kind)),
				"probe a function that is called less often, such as its caller"));
}

static void note_absent(const struct span_report *report)
{
	const struct recording *rec = report->selection->rec;
	u32 seen = 0;

	vec_for_each(group, &report->groups.all)
		seen |= 1U << group->kind;
	for (u32 kind = 0; seen && kind < recording_nr_span_kinds(rec); kind++)
		if (!(seen & 1U << kind) && span_kind_is_selected(report->selection, kind))
			message_note("there is no span of %s to show", span_kind_name(rec, kind));
}

static bool has_cause(const struct span_report *report, enum span_cause_kind kind)
{
	vec_for_each(summary, &report->summaries)
		for (size_t i = 0; i < summary->causes.count; i++)
			if (summary->causes.at[i].kind == kind &&
			    summary->causes.at[i].percent >= 10)
				return true;
	return false;
}

void span_notes_print(const struct span_report *report)
{
	const struct recording *rec = report->selection->rec;

	note_distortion(report->selection);
	note_absent(report);
	vec_for_each(summary, &report->summaries) {
		if (!summary->nr_slow_counted || !summary->slow.count)
			continue;
		message_note(
			"%s more of the slowest %s were under --span-over, and are not explained",
			style_count(summary->nr_slow_counted).text,
			span_kind_name(rec, summary->group->kind));
		break;
	}
	if (!metric_is_recorded(METRIC_OFF_CPU, rec)) {
		message_note(
			"this recording has no waits, so only running time can be explained: record without --no-off-cpu");
		return;
	}
	if (has_cause(report, SPAN_CAUSE_RUNNING))
		message_note("too few samples fell in the slow spans to name all their functions: "
			     "record for longer, or raise -F");
	if (has_cause(report, SPAN_CAUSE_RUNNABLE) && !recording_says(rec, "engine", "module"))
		message_note("the perf engine cannot say who had the CPU: record with the module");
	if (report->summaries.count && !recording_sees_wakeups(rec))
		message_note(
			"the perf engine saw no wake-up, so blocked time includes the wait for a CPU "
			"after each sleep, and holders are only inferred: record with the module, "
			"or where tracefs is mounted");
}

void span_notes_on_counted(const struct selection *selection)
{
	const struct recording *rec = selection->rec;

	for (u32 kind = 0; kind < recording_nr_span_kinds(rec); kind++)
		if (span_kind_is_selected(selection, kind) &&
		    recording_span_kind(rec, kind)->over_ns)
			message_note(
				"spans of %s under %s were only counted, so this leaves them out",
				span_kind_name(rec, kind),
				style_time(recording_span_kind(rec, kind)->over_ns).text);
}

static void count_span(const struct placed_span *placed, void *context)
{
	*(u64 *)context += !(placed->span->flags & SPAN_EXAMPLE);
}

void span_notes_on_trace(struct selection *selection)
{
	u64 count = 0;

	span_choice_for_each(selection, count_span, &count);
	if (count > MAX_TRACED_SPANS)
		message_note(
			"the trace has only the %s longest of %s spans: narrow it with --time or --in-span",
			style_count(MAX_TRACED_SPANS).text, style_count(count).text);
	if (!selection->filter->spans.given)
		span_notes_on_counted(selection);
}
