// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/facts.h"
#include "render/advice.h"
#include "render/report_text.h"
#include "render/table.h"

#define MAX_COLUMN_WIDTH 40 /* a longer name pushes its own row over, and no other */
#define INDENT 2
#define SAMPLES_TITLE "    Samples"

struct table {
	FILE *out;
	struct style style;
	const struct profile *profile;
	const struct key_list *keys;
	enum recording_weights weights;
	bool with_runs;
	bool with_samples;
	size_t widths[NR_KEYS];
};

static char *cell_text(const struct table *table, const struct row *row, size_t column)
{
	const struct names *names = &table->profile->selection->names;
	enum key key = table->keys->at[column];
	u32 value = row->values[column];

	if (key == KEY_PID || key == KEY_TID)
		return xformat("%u:%s", value, names_text(names, row->comm));
	if (key == KEY_TIME)
		return xformat("%s", style_exact_offset(profile_number(table->profile, key, value),
							table->profile->options->quantum_ns)
					     .text);
	if (table->with_runs && row->runs.count > 1)
		return xformat("%s (%s runs)", names_text(names, value),
			       style_count(row->runs.count).text);
	return key_infos[key].numeric ? xformat("%u", value) :
					xformat("%s", names_text(names, value));
}

static void measure_columns(struct table *table, const struct scope_profile *scope)
{
	for (size_t column = 0; column + 1 < table->keys->count; column++) {
		size_t width = strlen(key_infos[table->keys->at[column]].title);

		vec_for_each(row, &scope->rows) {
			auto_free char *text = cell_text(table, row, column);
			size_t needed = style_name_width(text);

			width = MAX(width, MIN(needed, MAX_COLUMN_WIDTH));
		}
		table->widths[column] = width;
	}
}

static void put_headline(const struct table *table, const struct scope_profile *scope)
{
	const struct recording *rec = table->profile->selection->rec;

	table_put_headline(table->out, rec, scope->scope, scope == table->profile->scopes.at);
	table_explain_event(table->out, rec);
	if (table->weights == WEIGHTS_PERF)
		fputs("weighted as by perf: period over parallelism, and Latency leaves out idle time\n",
		      table->out);
	if (table->weights == WEIGHTS_LEDGER && filter_narrows(table->profile->selection->filter))
		fprintf(table->out, "selected: %s, %.1f%% of the elapsed time\n",
			style_time(scope->selected.weight.wall_ns).text, scope->selected.latency);
}

static void put_titles(const struct table *table)
{
	bool hierarchy = table->profile->options->hierarchy;

	fprintf(table->out, "\n%s%s", table->style.bold,
		table->weights == WEIGHTS_CPU ? TABLE_CPU_TITLES : TABLE_MEASURE_TITLES);
	if (table->profile->options->children)
		fputs("      Self", table->out);
	if (table->with_samples)
		fputs(SAMPLES_TITLE, table->out);
	if (table->with_runs)
		fputs(TABLE_RUNS_TITLES, table->out);
	for (size_t column = 0; column < table->keys->count; column++)
		fprintf(table->out, "%s%-*s", column && hierarchy ? " / " : "  ",
			hierarchy ? 0 : (int)table->widths[column],
			key_infos[table->keys->at[column]].title);
	fprintf(table->out, "%s\n", table->style.plain);
}

static void put_idle(const struct table *table, const struct measure *idle)
{
	fprintf(table->out, "%s%8s  ", table->style.dim, style_time(idle->weight.wall_ns).text);
	fprintf(table->out, table->weights == WEIGHTS_LEDGER ? "%6.1f%%" : "       ",
		idle->latency);
	fprintf(table->out, "%*s", table->with_samples ? (int)strlen(SAMPLES_TITLE) : 0, "");
	fprintf(table->out, "%*s%*s[idle]%s\n", table->profile->options->children ? 45 : 35, "",
		table->with_runs ? (int)strlen(TABLE_RUNS_TITLES) : 0, "", table->style.plain);
}

static u64 time_of(const struct table *table, const struct measure *measure)
{
	return table->weights == WEIGHTS_CPU ? measure->weight.cpu_ns : measure->weight.wall_ns;
}

static void put_tree(const struct table *table, const struct scope_profile *scope,
		     const struct row *row)
{
	for (u32 i = 0; i < row->nr_branches; i++) {
		const struct branch *branch = &scope->branches.at[row->first_branch + i];

		fprintf(table->out, "%s%8s  %6.1f%%%s  %*s%s ", table->style.dim,
			style_time(time_of(table, &branch->measure)).text, branch->measure.share,
			table->style.plain, (int)(branch->depth + 1) * INDENT, "",
			branch->starts ? "-" : " ");
		style_put_name(table->out,
			       names_text(&table->profile->selection->names, branch->name), 0);
		fputs(branch->inlined ? " (inlined)\n" : "\n", table->out);
	}
	if (row->nr_branches)
		fputc('\n', table->out);
}

static void put_row(const struct table *table, const struct row *row)
{
	bool hierarchy = table->profile->options->hierarchy;

	table_put_measure(table->out, table->profile->selection->rec, &row->total);
	if (table->profile->options->children)
		fprintf(table->out, "  %8s", style_time(time_of(table, &row->self)).text);
	if (table->with_samples)
		fprintf(table->out, "%*s", (int)strlen(SAMPLES_TITLE),
			style_count(row->nr_samples).text);
	if (table->with_runs)
		table_put_runs(table->out, &row->runs);
	fprintf(table->out, "%*s", (int)row->depth * INDENT, "");
	for (size_t column = row->depth; column < (hierarchy ? row->depth + 1 : table->keys->count);
	     column++) {
		auto_free char *text = cell_text(table, row, column);

		fputs("  ", table->out);
		style_put_name(table->out, text, hierarchy ? 0 : table->widths[column]);
	}
	fputc('\n', table->out);
}

static void put_scope(struct table *table, const struct scope_profile *scope)
{
	const struct measure *idle = scope->idle.weight.wall_ns ? &scope->idle : NULL;

	put_headline(table, scope);
	if (!scope->rows.count && !idle)
		return;
	measure_columns(table, scope);
	put_titles(table);
	vec_for_each(row, &scope->rows) {
		if (idle && !row->depth && table->keys->at[0] != KEY_TIME &&
		    row->total.weight.wall_ns < idle->weight.wall_ns) {
			put_idle(table, idle);
			idle = NULL;
		}
		put_row(table, row);
		put_tree(table, scope, row);
	}
	if (idle)
		put_idle(table, idle);
}

void report_text_write(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	const struct key_list *keys = &profile->options->keys;
	struct table table = {
		.out = out,
		.style = style_for(out),
		.profile = profile,
		.keys = keys,
		.weights = profile->selection->rec->weights,
		.with_runs = key_list_has(keys, KEY_STEP) && keys->count == 1,
		.with_samples = facts_event_is_no_clock(profile->selection->rec),
	};

	if (!profile->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (size_t i = 0; i < profile->scopes.count; i++) {
		put_scope(&table, &profile->scopes.at[i]);
		if (report->findings)
			advice_put_findings(out, &profile->selection->names, &report->findings[i]);
		if (report->estimates)
			advice_put_estimate(out, profile->scopes.at[i].scope, report->changes,
					    &report->estimates[i]);
	}
}
