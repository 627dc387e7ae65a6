// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/metrics.h"
#include "render/format/span_remarks.h"
#include "render/format/span_words.h"

sentence_vec span_remarks_on_group(const struct recording *rec, const struct span_group *group)
{
	const struct span_kind *kind = recording_span_kind(rec, group->kind);
	sentence_vec remarks = {};

	if (group->nr_counted)
		sentences_add(
			&remarks,
			"%s of them took under %s, and were only counted, to within 1%% of their length",
			style_count(group->nr_counted).text, style_time(kind->over_ns).text);
	for (int mark = 0; mark < NR_SPAN_MARKS; mark++) {
		bool is_partial = SPAN_PARTIAL & 1U << mark;

		if (group->nr_marked[mark])
			sentences_add(
				&remarks, "%s %s %s%s", style_count(group->nr_marked[mark]).text,
				is_partial ? "more" : "of them", span_marks[mark].words,
				is_partial ? ": left out, as the length is only a bound" : "");
	}
	if (kind->cost_ns)
		sentences_add(&remarks, "each length includes about %s of the probes' own",
			      span_length_text(kind->cost_ns).text);
	return remarks;
}

const char *span_remark_on_verdict(enum span_verdict verdict)
{
	static const char *const refusals[] = {
		[SPANS_COMPARED] = "",
		[SPANS_TOO_FEW] = "These are too few to compare slow ones with typical ones.",
		[SPANS_ALIKE] = "The slow ones take about as long as the typical ones.",
		[SPANS_NOT_KEPT] =
			"Even the slow ones were only counted: record with a lower --span-over.",
	};

	return refusals[verdict];
}

static void note_absent(sentence_vec *notes, const struct span_report *report)
{
	const struct recording *rec = report->selection->rec;
	u32 seen = 0;

	vec_for_each(group, &report->groups.all)
		seen |= 1U << group->kind;
	for (u32 kind = 0; seen && kind < recording_nr_span_kinds(rec); kind++)
		if (!(seen & 1U << kind) && span_kind_is_selected(report->selection, kind))
			sentences_add(notes, "there is no span of %s to show",
				      span_kind_name(rec, kind));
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

static void note_limits(sentence_vec *notes, const struct span_report *report)
{
	const struct recording *rec = report->selection->rec;

	vec_for_each(summary, &report->summaries) {
		if (!summary->nr_slow_counted || !summary->slow.count)
			continue;
		sentences_add(
			notes,
			"%s more of the slowest %s were under --span-over, and are not explained",
			style_count(summary->nr_slow_counted).text,
			span_kind_name(rec, summary->group->kind));
		break;
	}
	if (!metric_is_recorded(METRIC_OFF_CPU, rec)) {
		sentences_add(
			notes,
			"this recording has no waits, so only running time can be explained: record without --no-off-cpu");
		return;
	}
	if (has_cause(report, SPAN_CAUSE_RUNNING))
		sentences_add(notes,
			      "too few samples fell in the slow spans to name all their functions: "
			      "record for longer, or raise -F");
	if (has_cause(report, SPAN_CAUSE_RUNNABLE) && !recording_says(rec, "engine", "module"))
		sentences_add(notes,
			      "the perf engine cannot say who had the CPU: record with the module");
	if (report->summaries.count && !recording_sees_wakeups(rec))
		sentences_add(
			notes,
			"the perf engine saw no wake-up, so blocked time includes the wait for a CPU "
			"after each sleep, and holders are only inferred: record with the module, "
			"or where tracefs is mounted");
}

sentence_vec span_remarks_on_report(const struct span_report *report)
{
	sentence_vec notes = {};

	note_absent(&notes, report);
	note_limits(&notes, report);
	return notes;
}
