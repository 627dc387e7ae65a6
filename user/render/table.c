// SPDX-License-Identifier: GPL-2.0-only
#include <sys/wait.h>

#include "analysis/facts.h"
#include "render/table.h"

void table_put_scope(FILE *out, const struct recording *rec, const struct scope *scope, bool first)
{
	struct style style = style_for(out);

	fprintf(out, "%s%s", first ? "" : "\n", style.bold);
	style_put_name(out, recording_string(rec, scope->name), 0);
	fprintf(out, ":%s ", style.plain);
}

void table_put_headline(FILE *out, const struct recording *rec, const struct scope *scope,
			bool first)
{
	struct measure whole =
		measure_in(rec, scope, (struct weight){ scope->elapsed_ns, scope->cpu_ns });
	const char *cpus = recording_info(rec, "cpus");

	table_put_scope(out, rec, scope, first);
	fprintf(out, "%s elapsed, %s CPU, %.1f%s", style_time(scope->elapsed_ns).text,
		style_time(scope->cpu_ns).text, whole.parallelism, *cpus ? " of " : "");
	style_put_name(out, cpus, 0);
	fprintf(out, " CPU%s busy on average\n", strcmp(cpus, "1") != 0 ? "s" : "");
}

void table_explain_event(FILE *out, const struct recording *rec)
{
	if (!facts_event_is_no_clock(rec))
		return;
	fputs("sampled on ", out);
	style_put_name(out, recording_info(rec, "event"), 0);
	fputs(rec->weights == WEIGHTS_LEDGER ?
		      ", which is no clock: Samples shows where it happened\n"
		      "times are exact for threads, and a function has the time that led up to its samples\n" :
		      ", which is no clock: the CPU time is shared out by the number of events\n",
	      out);
}

void table_put_measure(FILE *out, const struct recording *rec, const struct measure *measure)
{
	bool wall = rec->weights != WEIGHTS_CPU;

	if (wall)
		fprintf(out, "%8s  %6.1f%%  ", style_time(measure->weight.wall_ns).text,
			measure->latency);
	fprintf(out, "%8s  %7.1f%%", style_time(measure->weight.cpu_ns).text, measure->overhead);
	if (wall)
		fprintf(out, "  %11.1f", measure->parallelism);
}

struct figure table_status(u32 status)
{
	struct figure figure = { "?" };

	if (status == STATUS_UNKNOWN)
		return figure;
	if (WIFEXITED(status))
		snprintf(figure.text, sizeof(figure.text), "%u", WEXITSTATUS(status));
	else if (sigabbrev_np(WTERMSIG(status)))
		snprintf(figure.text, sizeof(figure.text), "SIG%s", sigabbrev_np(WTERMSIG(status)));
	else
		snprintf(figure.text, sizeof(figure.text), "SIG%u", WTERMSIG(status));
	return figure;
}

void table_put_runs(FILE *out, const struct runs *runs)
{
	fprintf(out, "  %8s  %8s  %7s", style_offset(runs->start_ns).text,
		style_time(runs->duration_ns).text, table_status(runs->status).text);
}
