// SPDX-License-Identifier: GPL-2.0-only
#include <sys/wait.h>

#include "analysis/model/facts.h"
#include "analysis/query/span_windows.h"
#include "render/format/break_words.h"
#include "render/format/cells.h"
#include "render/text/columns.h"
#include "util/libiberty.h"

void columns_put_name(FILE *out, const struct recording *rec, const struct scope *scope, bool first)
{
	struct style style = style_for(out);

	fprintf(out, "%s%s", first ? "" : "\n", style.bold);
	style_put_name(out, recording_string(rec, scope->name), 0);
	fprintf(out, ":%s ", style.plain);
}

void columns_put_scope(FILE *out, const struct selection *selection, u32 place, bool first)
{
	const struct stretch *stretch = &selection->stretches[place];
	const struct scope *scope = selection_scope(selection, place);

	columns_put_name(out, selection->rec, scope, first);
	if (recording_says(selection->rec, "timestamps", "no"))
		fputs("elapsed time unknown", out);
	else
		fprintf(out, "%s elapsed", style_time(stretch->elapsed_ns).text);
	if (selection_cuts(selection, place))
		fprintf(out, " (from %s, of %s)",
			style_time(stretch->start - selection->rec->began).text,
			style_time(selection->rec->ended - selection->rec->began).text);
	breaks_put_gaps(out, selection->rec, stretch->start, stretch->start + stretch->elapsed_ns);
}

void columns_put_headline(FILE *out, const struct selection *selection, u32 place, bool first)
{
	const struct stretch *stretch = &selection->stretches[place];
	const char *cpus = recording_info(selection->rec, "cpus");

	columns_put_scope(out, selection, place, first);
	if (selection->counts_events) {
		fprintf(out, ", %s events\n", style_count(stretch->busy.cpu_ns).text);
		return;
	}
	if (recording_says(selection->rec, "timestamps", "no")) {
		fprintf(out, ", %s CPU\n", style_time(stretch->busy.cpu_ns).text);
		return;
	}
	fprintf(out, ", %s CPU, %.1f%s", style_time(stretch->busy.cpu_ns).text,
		ratio(stretch->busy.cpu_ns, stretch->elapsed_ns), *cpus ? " of " : "");
	style_put_name(out, cpus, 0);
	fprintf(out, " CPU%s busy on average\n", strcmp(cpus, "1") != 0 ? "s" : "");
}

void columns_put_spans(FILE *out, const struct selection *selection, u32 place)
{
	struct span_times times;

	if (!selection->spans)
		return;
	times = span_windows_times(selection->spans, place);
	fprintf(out, "in %s span%s: %s, of which %s running, %s runnable and %s blocked\n",
		style_count(times.count).text, times.count == 1 ? "" : "s",
		style_time(times.length_ns).text, style_time(times.running_ns).text,
		style_time(times.runnable_ns).text, style_time(times.blocked_ns).text);
}

const char *columns_measure_titles(const struct recording *rec)
{
	if (rec->weights != WEIGHTS_CPU)
		return "    Wall  Latency       CPU  Overhead  Parallelism";
	return recording_counts_events(rec) ? "       Events  Overhead" : "     CPU  Overhead";
}

static void put_place_among_events(FILE *out, const struct recording *rec)
{
	u32 nr_kinds = 0;

	for (u32 id = 0; id < recording_nr_events(rec); id++) {
		const struct sampled_event *event = recording_event(rec, id);

		nr_kinds += event->is_shown && event->nr_samples;
		if (event->is_shown && event->spec.is_member) {
			fputs(" as read at the samples of ", out);
			style_put_name(out, recording_event(rec, event->leader)->plain_name, 0);
			return;
		}
	}
	if (nr_kinds > 1)
		fprintf(out, " of %u kinds of core", nr_kinds);
}

void columns_explain_event(FILE *out, const struct recording *rec)
{
	if (recording_hides_samples(rec) ||
	    (!facts_event_is_no_clock(rec) && recording_nr_events(rec) == 1))
		return;
	fputs("sampled on ", out);
	style_put_name(out, recording_info(rec, "event"), 0);
	put_place_among_events(out, rec);
	if (!facts_event_is_no_clock(rec)) {
		fputc('\n', out);
		return;
	}
	if (recording_account_counts(rec)) {
		fputs(", which is no clock: Events counts it, and the times are the threads' own\n",
		      out);
		return;
	}
	if (recording_counts_events(rec)) {
		fputs(metric_is_recorded(METRIC_SERIAL, rec) ?
			      ", which is no clock: these are counts\n" :
			      ", which is no clock: these are counts, and no time is known\n",
		      out);
		return;
	}
	fputs(rec->weights == WEIGHTS_LEDGER ?
		      ", which is no clock: Samples shows where it happened\n"
		      "times are exact for threads, and a function has the time that led up to its samples\n" :
		      ", which is no clock: the CPU time is shared out by the number of events\n",
	      out);
}

void columns_put_measure(FILE *out, const struct recording *rec, const struct measure *measure)
{
	bool wall = rec->weights != WEIGHTS_CPU;

	if (wall) {
		cell_put(out, 8, style_time(measure->cost.wall_ns).text);
		cell_put_spaces(out, 2);
		cell_put(out, 7, cell_number(measure->latency, 1, "%").text);
		cell_put_spaces(out, 2);
	}
	if (!wall && recording_counts_events(rec))
		cell_put(out, 13, style_count(measure->cost.events).text);
	else
		cell_put(out, 8, style_time(measure->cost.cpu_ns).text);
	cell_put_spaces(out, 2);
	cell_put(out, 8, cell_number(measure->overhead, 1, "%").text);
	if (wall) {
		cell_put_spaces(out, 2);
		cell_put(out, 11, cell_number(measure->parallelism, 1, "").text);
	}
}

void columns_put_caveats(FILE *out, const struct selection *selection, u32 place)
{
	columns_put_spans(out, selection, place);
	columns_explain_event(out, selection->rec);
	if (selection->rec->weights == WEIGHTS_PERF)
		fputs("weighted as by perf: period over parallelism, and Latency leaves out idle time\n",
		      out);
}

struct figure columns_status(u32 status)
{
	struct figure figure = { "?" };

	if (status == STATUS_UNKNOWN)
		return figure;
	if (WIFEXITED(status))
		snprintf(figure.text, sizeof(figure.text), "%u", WEXITSTATUS(status));
	else if (!strncmp(strsigno(WTERMSIG(status)) ?: "", "SIG", 3))
		snprintf(figure.text, sizeof(figure.text), "%s", strsigno(WTERMSIG(status)));
	else
		snprintf(figure.text, sizeof(figure.text), "SIG%u", WTERMSIG(status));
	return figure;
}
