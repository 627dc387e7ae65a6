// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/span_words.h"
#include "render/text/columns.h"
#include "render/text/diff_text.h"

#define PARALLELISM_WIDTH 12
#define COUNT_WIDTH 15
#define MAX_COLUMN_WIDTH 40

struct printer {
	FILE *out;
	struct style style;
	const struct diff *diff;
	bool with_idle; /* a column for the part of each change that is idle time */
	size_t widths[MAX_KEYS];
};

static char *cell_text(const struct diff *diff, const struct diff_row *row, size_t column)
{
	if (key_infos[diff->keys.at[column]].numeric)
		return xformat("%u", row->values[column]);
	return xformat("%s", interner_get(&diff->texts, row->values[column]));
}

static void measure_columns(struct printer *printer, const struct diff_scope *scope)
{
	for (size_t column = 0; column + 1 < printer->diff->keys.count; column++) {
		size_t *width = &printer->widths[column];

		*width = strlen(key_infos[printer->diff->keys.at[column]].title);
		vec_for_each(row, &scope->rows) {
			auto_free char *text = cell_text(printer->diff, row, column);

			*width = MAX(*width, MIN(style_name_width(text), MAX_COLUMN_WIDTH));
		}
	}
}

static void put_count_headline(const struct printer *printer, const struct delta *whole)
{
	style_put_name(printer->out, recording_info(printer->diff->sides[AFTER]->rec, "event"), 0);
	fprintf(printer->out, " %s -> %s", style_count(whole->sides[BEFORE].cpu_ns).text,
		style_count(whole->sides[AFTER].cpu_ns).text);
	if (whole->sides[BEFORE].cpu_ns)
		fprintf(printer->out, " (%+.1f%%)", whole->cpu_percent);
	fputc('\n', printer->out);
}

static void put_count_change(const struct printer *printer, const struct delta *delta)
{
	fprintf(printer->out, "%*s  %*s  %*s", COUNT_WIDTH,
		style_cost_change(METRIC_EVENTS, delta->cpu_ns).text, COUNT_WIDTH,
		style_count(delta->sides[BEFORE].cpu_ns).text, COUNT_WIDTH,
		style_count(delta->sides[AFTER].cpu_ns).text);
}

static void put_headline(const struct printer *printer, const struct diff_scope *scope)
{
	const struct delta *whole = &scope->whole;

	columns_put_name(printer->out, printer->diff->sides[AFTER]->rec, scope->sides[AFTER],
			 scope == printer->diff->scopes.at);
	if (printer->diff->counts_events) {
		put_count_headline(printer, whole);
		return;
	}
	if (whole->wall_ns)
		fprintf(printer->out, "%s %s (%+.1f%%)\n",
			style_time(magnitude(whole->wall_ns)).text,
			whole->wall_ns < 0 ? "faster" : "slower", whole->wall_percent);
	else
		fputs("no change\n", printer->out);
	fprintf(printer->out, "  elapsed  %8s -> %s\n",
		style_time(whole->sides[BEFORE].wall_ns).text,
		style_time(whole->sides[AFTER].wall_ns).text);
	fprintf(printer->out, "  CPU      %8s -> %s (%+.1f%%)\n",
		style_time(whole->sides[BEFORE].cpu_ns).text,
		style_time(whole->sides[AFTER].cpu_ns).text, whole->cpu_percent);
}

static void put_delta(const struct printer *printer, const struct delta *delta)
{
	bool ran[NR_SIDES] = { delta->sides[BEFORE].cpu_ns, delta->sides[AFTER].cpu_ns };
	struct figure parallelism = {};

	if (printer->diff->counts_events) {
		put_count_change(printer, delta);
		return;
	}
	if (ran[BEFORE] && ran[AFTER])
		parallelism = style_figure("%.1f -> %.1f", delta->parallelism[BEFORE],
					   delta->parallelism[AFTER]);
	else if (ran[BEFORE] || ran[AFTER])
		parallelism = style_figure("%s", ran[BEFORE] ? "gone" : "new");
	fprintf(printer->out, "%9s  %8s  %8s", style_change(delta->elapsed.ns).text,
		style_time(delta->elapsed.sides[BEFORE]).text,
		style_time(delta->elapsed.sides[AFTER]).text);
	if (printer->with_idle)
		fprintf(printer->out, "  %11s",
			delta->idle.ns ? style_change(delta->idle.ns).text : "");
	fprintf(printer->out, "  %10s  %*s",
		*parallelism.text ? style_change(delta->cpu_ns).text : "", PARALLELISM_WIDTH,
		parallelism.text);
}

static void put_cells(const struct printer *printer, const struct diff_row *row, bool aligned)
{
	for (size_t column = 0; column < printer->diff->keys.count; column++) {
		auto_free char *text = cell_text(printer->diff, row, column);

		fputs(aligned ? "  " : column ? " / " : "", printer->out);
		style_put_name(printer->out, text, aligned ? printer->widths[column] : 0);
	}
}

static void put_row(const struct printer *printer, const struct diff_row *row)
{
	put_delta(printer, &row->delta);
	put_cells(printer, row, true);
	if (row->former) {
		fprintf(printer->out, "  %s(was: ", printer->style.dim);
		style_put_name(printer->out, interner_get(&printer->diff->texts, row->former - 1),
			       0);
		fprintf(printer->out, ")%s", printer->style.plain);
	}
	fputc('\n', printer->out);
}

static void put_extra(const struct printer *printer, const struct delta *delta,
		      const char *emphasis, const char *name)
{
	fputs(emphasis, printer->out);
	put_delta(printer, delta);
	fprintf(printer->out, "  %s%s\n", name, printer->style.plain);
}

static void put_rows(const struct printer *printer, const struct diff_scope *scope)
{
	const struct delta *idle = &scope->other_idle;
	auto_free char *small = xformat("[%s smaller change%s]", style_count(scope->nr_small).text,
					scope->nr_small > 1 ? "s" : "");
	bool idle_due = idle->sides[BEFORE].wall_ns || idle->sides[AFTER].wall_ns;

	vec_for_each(row, &scope->rows) {
		if (idle_due && magnitude(row->delta.elapsed.ns) < magnitude(idle->wall_ns)) {
			put_extra(printer, idle, printer->style.dim, "[idle]");
			idle_due = false;
		}
		put_row(printer, row);
	}
	if (idle_due)
		put_extra(printer, idle, printer->style.dim, "[idle]");
	if (scope->nr_small)
		put_extra(printer, &scope->small, printer->style.dim, small);
	put_extra(printer, &scope->sum, printer->style.bold,
		  filter_narrows(printer->diff->sides[AFTER]->filter) ? "[total selected]" :
									"[total]");
}

/* Of the whole, or else of the row that changed most. */
static void put_trade(const struct printer *printer, const struct diff_scope *scope)
{
	const struct diff_row *row =
		!scope->whole.trade && scope->rows.count ? scope->rows.at : NULL;
	const struct delta *delta = row ? &row->delta : &scope->whole;
	bool gain = delta->trade == TRADE_CPU_FOR_WALL;

	if (!delta->trade || printer->diff->counts_events)
		return;
	fprintf(printer->out, "\n%s%s%s ", printer->style.bold,
		gain ? "More CPU time, less waiting:" : "Less CPU time, more waiting:",
		printer->style.plain);
	if (row)
		put_cells(printer, row, false);
	else
		fputs("the whole", printer->out);
	fprintf(printer->out, " took %s %s CPU time, and %s %s on the clock.\n",
		style_time(magnitude(delta->cpu_ns)).text, gain ? "more" : "less",
		style_time(magnitude(delta->elapsed.ns)).text, gain ? "less" : "more");
	fprintf(printer->out, "A CPU profile would call that %s.\n",
		gain ? "a regression" : "an improvement");
}

static void put_span_change(const struct printer *printer, const struct span_change *change)
{
	const struct span_summary *before = change->sides[BEFORE], *after = change->sides[AFTER];
	const struct style *style = &printer->style;

	fprintf(printer->out, "\n%s", style->bold);
	style_put_name(printer->out, change->name, 0);
	fprintf(printer->out, ":%s %s -> %s spans\n", style->plain,
		style_count(before ? before->group->whole.count : 0).text,
		style_count(after ? after->group->whole.count : 0).text);
	if (!before || !after)
		return;
	fprintf(printer->out, "\n%s   Change    Before     After   Percent  Percentile%s\n",
		style->bold, style->plain);
	for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
		fprintf(printer->out, "%9s  %8s  %8s  %+7.1f%%  %s%s\n",
			style_change(change->ns[i]).text,
			span_length_text(before->percentiles[i]).text,
			span_length_text(after->percentiles[i]).text, change->percent[i],
			span_percentiles[i].title,
			change->is_thin[i] && i != SPAN_MAX ? "  (rests on under 10 spans)" : "");
}

void diff_text_put_trade(FILE *out, const struct diff *diff, const struct diff_scope *scope)
{
	put_trade(&(struct printer){ .out = out, .style = style_for(out), .diff = diff }, scope);
}

void diff_text_write(FILE *out, const struct diff *diff)
{
	struct printer printer = { .out = out, .style = style_for(out), .diff = diff };

	vec_for_each(scope, &diff->scopes) {
		put_headline(&printer, scope);
		measure_columns(&printer, scope);
		printer.with_idle = scope->sum.idle.sides[BEFORE] || scope->sum.idle.sides[AFTER];
		if (diff->counts_events)
			fprintf(out, "\n%s%*s  %*s  %*s", printer.style.bold, COUNT_WIDTH, "Change",
				COUNT_WIDTH, "Before", COUNT_WIDTH, "After");
		else
			fprintf(out,
				"\n%s   Change    Before     After%s  CPU change   Parallelism",
				printer.style.bold, printer.with_idle ? "  Idle change" : "");
		for (size_t column = 0; column < diff->keys.count; column++)
			fprintf(out, "  %-*s", (int)printer.widths[column],
				key_infos[diff->keys.at[column]].title);
		fprintf(out, "%s\n", printer.style.plain);
		put_rows(&printer, scope);
		put_trade(&printer, scope);
		vec_for_each(change, &scope->spans)
			put_span_change(&printer, change);
	}
}
