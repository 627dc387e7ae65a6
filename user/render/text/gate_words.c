// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/stat/spread.h"
#include "render/text/gate_words.h"

#define MAX_OUTLIERS_NAMED 5

char *gate_cell_text(const struct run_set *set, const struct series *series, size_t column)
{
	u32 value = run_set_value(set, series, column);

	if (series->kind == SERIES_IDLE)
		return xformat("%s", column ? "" : "[idle]");
	if (key_infos[set->keys.at[column]].numeric)
		return xformat("%u", value);
	return xformat("%s", interner_get(&set->texts, value));
}

struct figure gate_time_text(double ns)
{
	return style_time(spread_round(fabs(ns)));
}

struct figure gate_change_text(double ns)
{
	return style_change(spread_round_signed(ns));
}

struct figure gate_interval_text(const struct contrast *contrast)
{
	if (!contrast->freedom)
		return (struct figure){};
	return style_figure("%s to %s", gate_change_text(contrast->low).text,
			    gate_change_text(contrast->high).text);
}

struct figure gate_verdict_text(const struct gate_change *change)
{
	u32 more = MAX(change->more.sides[BEFORE], change->more.sides[AFTER]);

	if (change->verdict == CHANGE_NOISE)
		return (struct figure){};
	if (change->verdict == CHANGE_DOUBTFUL && more)
		return style_figure("%u more run%s", more, more > 1 ? "s" : "");
	return style_figure("%s", change_verdict_names[change->verdict]);
}

struct figure gate_omitted_text(const struct gate_scope *scope)
{
	return style_figure("[%s other%s]", style_count(scope->nr_omitted).text,
			    scope->nr_omitted > 1 ? "s" : "");
}

void gate_put_change(const struct gate_printer *printer, const struct gate_scope *scope)
{
	const struct contrast *whole = &scope->whole.elapsed;

	if (contrast_is_clear(whole))
		fprintf(printer->out, "%s %s", gate_time_text(whole->change).text,
			change_verdict_names[scope->whole.verdict]);
	else
		fputs("no clear change", printer->out);
	fprintf(printer->out, " (%+.1f%%", whole->percent);
	if (whole->freedom)
		fprintf(printer->out, ", between %+.1f%% and %+.1f%%", scope->low_percent,
			scope->high_percent);
	fputc(')', printer->out);
}

void gate_put_counts(const struct gate_printer *printer, const struct gate_scope *scope)
{
	const u32 *counts = scope->whole.elapsed.counts;

	fprintf(printer->out, "%u run%s before and %u after", counts[BEFORE],
		counts[BEFORE] > 1 ? "s" : "", counts[AFTER]);
}

static void put_more_runs(const struct gate_printer *printer, const struct gate_scope *scope,
			  struct more_runs more)
{
	u32 before = more.sides[BEFORE], after = more.sides[AFTER];
	FILE *out = printer->out;

	if (!before && !after) {
		fprintf(out, "Even %s runs a side would not settle it.",
			style_count(CONTRAST_MAX_RUNS).text);
		return;
	}
	fprintf(out, "%s %u more run%s ", scope->whole.elapsed.freedom ? "About" : "Record",
		before ?: after, (before ?: after) > 1 ? "s" : "");
	fputs(before == after ? "a side" : before ? "before" : "after", out);
	if (before && after && before != after)
		fprintf(out, " and %u after", after);
	fputs(scope->whole.elapsed.freedom ? " would settle it." : ".", out);
}

static void put_row_name(const struct gate_printer *printer, const struct series *series)
{
	const struct run_set *set = printer->gate->set;

	for (size_t column = 0; column < (series->kind == SERIES_ROW ? set->keys.count : 1);
	     column++) {
		auto_free char *text = gate_cell_text(set, series, column);

		fputs(column ? " / " : "", printer->out);
		printer->put_name(printer->out, text);
	}
}

static void put_failure(const struct gate_printer *printer, const struct gate_scope *scope)
{
	const struct gate_change *first = scope->rows.at;
	FILE *out = printer->out;

	fprintf(out, "it is %s slower, which is over the limit of %s.",
		gate_time_text(scope->whole.elapsed.change).text, printer->gate->limit.text);
	if (!scope->rows.count || printer->gate->by_cpu || first->elapsed.change <= 0)
		return;
	fputs(scope->has_culprit ? "\nWhat has grown most is " :
				   "\nNo one part is clearly the cause. The largest growth is in ",
	      out);
	put_row_name(printer, first->series);
	fprintf(out, ", by %s", gate_time_text(first->elapsed.change).text);
	if (first->elapsed.means[BEFORE] > 0)
		fprintf(out, " (%+.1f%%).", first->elapsed.percent);
	else
		fputs(" (new).", out);
}

const char *gate_outcome_title(enum gate_outcome outcome)
{
	static const char *const titles[] = { "Pass", "Doubtful", "Fail" };

	return titles[outcome];
}

void gate_put_outcome(const struct gate_printer *printer, const struct gate_scope *scope)
{
	const char *limit = printer->gate->limit.text;

	if (scope->outcome == GATE_FAIL) {
		put_failure(printer, scope);
	} else if (scope->outcome == GATE_PASS) {
		fprintf(printer->out, "it is within the limit of %s.", limit);
	} else if (scope->is_held_up) {
		fprintf(printer->out,
			"it is over the limit of %s only by waiting for a CPU.\nRecord both sides in turn, on one machine.",
			limit);
	} else {
		if (scope->whole.elapsed.freedom)
			fprintf(printer->out,
				"the noise hides whether it is over the limit of %s.\n", limit);
		else
			fputs("one run a side says nothing of the noise.\n", printer->out);
		put_more_runs(printer, scope, scope->more);
	}
}

static void put_outliers(const struct gate_printer *printer, const struct gate_scope *scope)
{
	size_t count = scope->outliers.count;

	fprintf(printer->out, "%sLeft out, as far from the other runs: ", printer->note_start);
	for (size_t i = 0; i < MIN(count, MAX_OUTLIERS_NAMED); i++) {
		fputs(i ? ", " : "", printer->out);
		printer->put_name(printer->out,
				  printer->gate->set->runs.at[scope->outliers.at[i].run].path);
		fprintf(printer->out, " (%s)", gate_time_text(scope->outliers.at[i].value).text);
	}
	if (count > MAX_OUTLIERS_NAMED)
		fprintf(printer->out, " and %zu more", count - MAX_OUTLIERS_NAMED);
	fputs(".\n", printer->out);
}

static bool is_in_doubt(const struct gate *gate, const struct gate_scope *scope)
{
	return !gate->limit.text && scope->whole.verdict == CHANGE_DOUBTFUL;
}

bool gate_has_notes(const struct gate *gate, const struct gate_scope *scope)
{
	return scope->outliers.count || scope->adjusted || scope->held_up_ns != 0 ||
	       is_in_doubt(gate, scope);
}

void gate_put_notes(const struct gate_printer *printer, const struct gate_scope *scope)
{
	if (scope->outliers.count)
		put_outliers(printer, scope);
	if (scope->adjusted)
		fprintf(printer->out,
			"%sWhole runs were fast or slow together. That noise is taken out of the rows, so they need not add up.\n",
			printer->note_start);
	if (scope->held_up_ns != 0)
		fprintf(printer->out,
			"%s%s of the change is idle time spent waiting for a CPU: other work or a CPU quota held one side up.\n",
			printer->note_start, gate_change_text(scope->held_up_ns).text);
	if (is_in_doubt(printer->gate, scope)) {
		fprintf(printer->out, "%sThe change may be noise. ", printer->note_start);
		put_more_runs(printer, scope, scope->whole.more);
		fputc('\n', printer->out);
	}
}
