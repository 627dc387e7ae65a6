// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <sys/wait.h>

#include "analysis/model/facts.h"
#include "render/format/advice.h"
#include "render/format/caveats.h"
#include "render/format/cells.h"
#include "render/text/columns.h"
#include "render/text/counter_columns.h"
#include "render/text/hardware_columns.h"
#include "render/text/report_text.h"
#include "render/text/step_columns.h"

#define MAX_COLUMN_WIDTH 40 /* a longer name pushes its own row over, and no other */
#define INDENT 2
#define EXTRA_WIDTH 11

struct printer {
	FILE *out;
	struct style style;
	const struct profile *profile;
	const struct key_list *keys;
	enum recording_weights weights;
	u32 nr_shown; /* of the scopes */
	bool by_step;
	bool with_runs;
	struct step_columns step_columns; /* of the scope in hand, if it goes by step */
	u32 extras;			  /* the metrics that get a column beside the usual ones */
	enum metric metric;		  /* the default one */
	bool with_latency;		  /* of a count */
	size_t widths[MAX_KEYS];
};

static char *step_text(const char *name, const struct runs *runs)
{
	struct figure count = {}, failure = {};

	if (runs->count > 1)
		count = style_figure(" (%s runs)", style_count(runs->count).text);
	if (runs->status && runs->status != STATUS_UNKNOWN)
		failure = style_figure(" (%s%s)", WIFEXITED(runs->status) ? "exit " : "",
				       columns_status(runs->status).text);
	return xformat("%s%s%s", name, count.text, failure.text);
}

static char *cell_text(const struct printer *printer, const struct row *row, size_t column)
{
	const struct names *names = &printer->profile->selection->names;
	enum key key = printer->keys->at[column];
	u32 value = row->values[column];

	if (key_infos[key].with_comm)
		return xformat("%u:%s", value, names_text(names, row->comm));
	if (key == KEY_TIME)
		return xformat("%s",
			       style_exact_offset(profile_number(printer->profile, key, value),
						  printer->profile->options->quantum_ns)
				       .text);
	if (printer->with_runs)
		return step_text(names_text(names, value), &row->runs);
	return key_infos[key].numeric ? xformat("%u", value) :
					xstrndup_text(names_text(names, value), SIZE_MAX);
}

static void measure_columns(struct printer *printer, const struct scope_profile *scope)
{
	if (printer->by_step)
		step_columns_init(&printer->step_columns, printer->profile->selection->rec, scope,
				  printer->with_runs);
	for (size_t column = 0; column + 1 < printer->keys->count; column++) {
		size_t width = strlen(key_infos[printer->keys->at[column]].title);

		vec_for_each(row, &scope->rows) {
			auto_free char *text = cell_text(printer, row, column);
			size_t needed = style_name_width(text);

			width = MAX(width, MIN(needed, MAX_COLUMN_WIDTH));
		}
		printer->widths[column] = width;
	}
}

static void put_headline(const struct printer *printer, const struct scope_profile *scope)
{
	const struct filter *filter = printer->profile->selection->filter;
	const struct recording *rec = printer->profile->selection->rec;
	u32 place = scope - printer->profile->scopes.at;

	if (rec->hardware) {
		columns_put_scope(printer->out, printer->profile->selection, place,
				  !printer->nr_shown);
		hardware_columns_put_headline(printer->out, rec, scope->stretch);
		return;
	}
	columns_put_headline(printer->out, printer->profile->selection, place, !printer->nr_shown);
	columns_put_caveats(printer->out, printer->profile->selection, place);
	if (printer->weights == WEIGHTS_LEDGER &&
	    (filter->parallelism.count || filter_has_names(filter)))
		fprintf(printer->out, "selected: %s, %.1f%% of the elapsed time\n",
			style_time(costs_elapsed(&scope->selected.cost)).text,
			scope->selected.latency);
}

static int cost_width(const struct printer *printer)
{
	return printer->metric == METRIC_EVENTS ? 13 : 8;
}

static void put_titles(const struct printer *printer)
{
	bool hierarchy = printer->profile->options->hierarchy;

	fprintf(printer->out, "\n%s", printer->style.bold);
	if (printer->by_step)
		step_columns_put_titles(printer->out, &printer->step_columns);
	else if (printer->profile->selection->rec->hardware)
		hardware_columns_put_titles(printer->out, printer->profile->selection->rec);
	else
		fputs(columns_measure_titles(printer->profile->selection->rec), printer->out);
	if (printer->with_latency)
		fputs("  Latency", printer->out);
	if (printer->profile->options->children)
		fprintf(printer->out, "  %*s", cost_width(printer), "Self");
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (printer->extras & METRIC_BIT(metric))
			fprintf(printer->out, "%*s", EXTRA_WIDTH, metric_infos[metric].title);
	counter_columns_put_titles(printer->out, printer->profile);
	for (size_t column = 0; column < printer->keys->count; column++)
		fprintf(printer->out, "%s%-*s", column && hierarchy ? " / " : "  ",
			hierarchy ? 0 : (int)printer->widths[column],
			key_infos[printer->keys->at[column]].title);
	fprintf(printer->out, "%s\n", printer->style.plain);
}

static void put_idle(const struct printer *printer, const struct measure *idle)
{
	struct figure latency = {};

	if (printer->weights == WEIGHTS_LEDGER)
		latency = style_figure("%.1f%%", idle->latency);
	fputs(printer->style.dim, printer->out);
	if (printer->by_step)
		step_columns_put_idle(printer->out, &printer->step_columns, idle);
	else
		fprintf(printer->out, "%8s  %7s%33s", style_time(idle->cost.wall_ns).text,
			latency.text, "");
	fprintf(printer->out, "%*s", EXTRA_WIDTH * __builtin_popcount(printer->extras), "");
	counter_columns_put_row(printer->out, printer->profile, NULL);
	fprintf(printer->out, "%*s  [idle]%s\n", printer->profile->options->children ? 10 : 0, "",
		printer->style.plain);
}

static struct figure cost_of(const struct printer *printer, const struct measure *measure)
{
	return style_cost(printer->metric, measure->cost.of[printer->metric]);
}

static void put_tree(const struct printer *printer, const struct scope_profile *scope,
		     const struct row *row)
{
	for (u32 i = 0; i < row->nr_branches; i++) {
		const struct branch *branch = &scope->branches.at[row->first_branch + i];

		fprintf(printer->out, "%s%*s%*s  %6.1f%%%s  %*s%s ", printer->style.dim,
			cost_width(printer), cost_of(printer, &branch->measure).text,
			printer->step_columns.widths[STEP_COLUMN_IDLE], "", branch->measure.share,
			printer->style.plain, (int)(branch->depth + 1) * INDENT, "",
			branch->starts ? "-" : " ");
		style_put_name(printer->out,
			       names_text(&printer->profile->selection->names, branch->name), 0);
		fputs(branch->inlined ? " (inlined)\n" : "\n", printer->out);
	}
	if (row->nr_branches)
		fputc('\n', printer->out);
}

static void put_row(const struct printer *printer, const struct row *row)
{
	bool hierarchy = printer->profile->options->hierarchy;

	if (printer->by_step)
		step_columns_put_row(printer->out, &printer->step_columns, row);
	else if (printer->profile->selection->rec->hardware)
		hardware_columns_put_row(printer->out, printer->profile->selection->rec,
					 row_total(row), &row->self.cost);
	else
		columns_put_measure(printer->out, printer->profile->selection->rec, row_total(row));
	if (printer->with_latency)
		fprintf(printer->out, "  %6.1f%%", row_total(row)->latency);
	if (printer->profile->options->children) {
		cell_put_spaces(printer->out, 2);
		cell_put(printer->out, cost_width(printer), cost_of(printer, &row->self).text);
	}
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (printer->extras & METRIC_BIT(metric))
			fprintf(printer->out, "%*s", EXTRA_WIDTH,
				style_cost(metric, row->self.cost.of[metric]).text);
	counter_columns_put_row(printer->out, printer->profile, &row_total(row)->cost);
	cell_put_spaces(printer->out, (size_t)row->depth * INDENT);
	for (size_t column = row->depth;
	     column < (hierarchy ? row->depth + 1 : printer->keys->count); column++) {
		auto_free char *text = cell_text(printer, row, column);

		cell_put_spaces(printer->out, 2);
		style_put_name(printer->out, text, hierarchy ? 0 : printer->widths[column]);
	}
	fputc('\n', printer->out);
}

static void put_scope(struct printer *printer, const struct scope_profile *scope)
{
	const struct measure *idle = scope->idle.cost.wall_ns ? &scope->idle : NULL;

	put_headline(printer, scope);
	if (!scope->rows.count && !idle)
		return;
	measure_columns(printer, scope);
	put_titles(printer);
	vec_for_each(row, &scope->rows) {
		if (idle && !row->depth && printer->keys->at[0] != KEY_TIME &&
		    !printer->profile->options->order.kind &&
		    costs_elapsed(&row_total(row)->cost) < idle->cost.wall_ns) {
			put_idle(printer, idle);
			idle = NULL;
		}
		put_row(printer, row);
		put_tree(printer, scope, row);
	}
	if (idle)
		put_idle(printer, idle);
}

/* Samples are left out unless they say something that the times do not. */
static u32 extra_metrics(const struct profile *profile)
{
	const struct recording *rec = profile->selection->rec;
	u32 extras = metrics_recorded(metrics_of_reports(), rec) & ~METRICS_OF_TIME;

	if (!facts_event_is_no_clock(rec) && profile->options->order.metric != METRIC_SAMPLES)
		extras &= ~METRIC_BIT(METRIC_SAMPLES);
	if (rec->hardware)
		return 0;
	return extras | (recording_account_counts(rec) ? METRIC_BIT(METRIC_EVENTS) : 0);
}

static struct printer printer_for(FILE *out, const struct profile *profile)
{
	const struct key_list *keys = &profile->options->keys;

	return (struct printer){
		.out = out,
		.style = style_for(out),
		.profile = profile,
		.keys = keys,
		.weights = profile->selection->rec->weights,
		.by_step = key_list_has(keys, KEY_STEP),
		.with_runs = key_list_has(keys, KEY_STEP) && keys->count == 1,
		.extras = extra_metrics(profile),
		.metric = metric_default(profile->selection->rec),
		.with_latency = !profile->selection->rec->hardware &&
				metric_is_recorded(METRIC_SERIAL, profile->selection->rec),
	};
}

void report_text_write_top(FILE *out, const struct profile *profile, size_t count)
{
	struct printer printer = printer_for(out, profile);

	vec_for_each(scope, &profile->scopes) {
		if (!scope->rows.count)
			continue;
		measure_columns(&printer, scope);
		put_titles(&printer);
		for (size_t i = 0; i < MIN(scope->rows.count, count); i++)
			put_row(&printer, &scope->rows.at[i]);
		if (scope->rows.count > count)
			fprintf(out, "%s  and %s more: wplat report -s sym%s\n", printer.style.dim,
				style_count(scope->rows.count - count).text, printer.style.plain);
	}
}

void report_text_write(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	struct printer printer = printer_for(out, profile);

	if (!profile->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (size_t i = 0; i < profile->scopes.count; i++) {
		if (selection_cuts(profile->selection, i) &&
		    !profile->scopes.at[i].stretch->elapsed_ns)
			continue;
		put_scope(&printer, &profile->scopes.at[i]);
		printer.nr_shown++;
		if (report->findings)
			advice_put_findings(out, &profile->selection->names, &report->findings[i]);
		if (report->estimates)
			advice_put_estimate(out, profile->scopes.at[i].scope, report->changes,
					    &report->estimates[i]);
		if (report->estimates && report->predictors)
			caveats_put(out, &report->predictors[i], CAVEATS_OF_UNSOUND);
	}
}
