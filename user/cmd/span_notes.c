// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/span_choice.h"
#include "cmd/notes.h"
#include "cmd/span_notes.h"
#include "render/export/trace_spans.h"
#include "render/format/span_remarks.h"
#include "render/format/style.h"

void span_notes_on_distortion(const struct selection *selection)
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

void span_notes_print(const struct span_report *report)
{
	span_notes_on_distortion(report->selection);
	notes_print(span_remarks_on_report(report));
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
