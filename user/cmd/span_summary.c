// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/message.h"
#include "cmd/span_summary.h"
#include "render/format/style.h"

static u64 count_all(const struct recorder_progress *progress)
{
	u64 count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(progress->spans); i++)
		count += progress->spans[i].count;
	return count;
}

char *span_summary_count(const struct session *session)
{
	u64 count = count_all(&session->progress);

	if (!session->options->spans.count)
		return xformat("%s", "");
	return xformat("%s span%s, ", style_count(count).text, count == 1 ? "" : "s");
}

static void note_kind(const char *name, const struct span_progress *spans, u64 over_ns)
{
	auto_free char *kept =
		over_ns ? xformat(", %s of them over %s", style_count(spans->nr_long).text,
				  style_time(over_ns).text) :
			  NULL;
	auto_free char *cost =
		spans->kind.overhead_ns ?
			xformat("the probes take %s from each, of which %s is in its length",
				style_time(spans->kind.overhead_ns).text,
				style_time(spans->kind.cost_ns).text) :
			NULL;

	message_note("%s: %s span%s%s; %s", name, style_count(spans->count).text,
		     spans->count == 1 ? "" : "s", kept ?: "",
		     cost ?: "the cost of its probes was not measured");
}

static void warn_of_distortion(const char *name, const struct span_progress *spans,
			       const struct recorder_progress *progress, u64 cpu_ns)
{
	u64 count = spans_with_lost(spans->count, count_all(progress), progress->losses);
	double share = span_overhead(&spans->kind, count, cpu_ns);

	if (share <= SPAN_DISTORTION)
		return;
	message_warn(error_remedy(
		error_create(
			"the probes of %s distort the program: at %s spans a second, they took %.0f%% of its CPU time",
			name, style_count(scale(count, NS_PER_S, progress->elapsed_ns)).text,
			100 * share),
		"probe a function that is called less often, such as its caller"));
}

void span_summary_show(const struct session *session, u64 cpu_ns, bool quiet)
{
	const struct capture_options *options = session->options;

	for (size_t i = 0; i < options->spans.count; i++) {
		const struct span_progress *spans = &session->progress.spans[i];

		if (spans->count && !quiet)
			note_kind(options->spans.at[i], spans, options->span_over_ns);
		warn_of_distortion(options->spans.at[i], spans, &session->progress, cpu_ns);
	}
	if (session->engine->foreign_hits && !quiet)
		message_note(
			"processes outside the target hit the probes %s times, and were slowed too: only the module leaves them alone",
			style_count(session->engine->foreign_hits).text);
}
