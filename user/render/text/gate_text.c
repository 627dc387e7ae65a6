// SPDX-License-Identifier: GPL-2.0-only
#include "render/text/gate_text.h"
#include "render/text/gate_words.h"

#define MAX_COLUMN_WIDTH 40
#define FIGURES "%9s  %20s  %8s  %8s  %10s  %-*s"

struct table_widths {
	int verdict;
	size_t keys[MAX_KEYS];
};

static struct table_widths measure_columns(const struct run_set *set,
					   const struct gate_scope *scope)
{
	struct table_widths widths = { .verdict = strlen("Verdict") };

	vec_for_each(row, &scope->rows)
		widths.verdict = MAX(widths.verdict, (int)strlen(gate_verdict_text(row).text));
	for (size_t column = 0; column + 1 < set->keys.count; column++) {
		size_t *width = &widths.keys[column];

		*width = strlen(key_infos[set->keys.at[column]].title);
		vec_for_each(row, &scope->rows) {
			auto_free char *text = gate_cell_text(set, row->series, column);

			*width = MAX(*width, MIN(style_name_width(text), MAX_COLUMN_WIDTH));
		}
	}
	return widths;
}

static void put_headline(const struct gate_printer *printer, const struct gate_scope *scope)
{
	const struct contrast *elapsed = &scope->whole.elapsed, *cpu = &scope->whole.cpu;
	struct style style = style_for(printer->out);
	FILE *out = printer->out;

	fprintf(out, "%s%s", scope == printer->gate->scopes.at ? "" : "\n", style.bold);
	style_put_whole_name(out, scope->name);
	fprintf(out, ":%s ", style.plain);
	gate_put_change(printer, scope);
	fprintf(out, "\n  elapsed  %8s -> %s, from ", gate_time_text(elapsed->means[BEFORE]).text,
		gate_time_text(elapsed->means[AFTER]).text);
	gate_put_counts(printer, scope);
	fprintf(out, "\n  CPU      %8s -> %s (%+.1f%%%s)\n",
		gate_time_text(cpu->means[BEFORE]).text, gate_time_text(cpu->means[AFTER]).text,
		cpu->percent, cpu->freedom && !contrast_is_clear(cpu) ? ", within the noise" : "");
}

static void put_row(FILE *out, const struct run_set *set, const struct gate_change *row,
		    const struct table_widths *widths)
{
	const struct contrast *elapsed = &row->elapsed;
	bool is_idle = row->series->kind == SERIES_IDLE;

	fprintf(out, FIGURES, gate_change_text(elapsed->change).text,
		gate_interval_text(elapsed).text, gate_time_text(elapsed->means[BEFORE]).text,
		gate_time_text(elapsed->means[AFTER]).text,
		is_idle ? "" : gate_change_text(row->cpu.change).text, widths->verdict,
		gate_verdict_text(row).text);
	for (size_t column = 0; column < (is_idle ? 1 : set->keys.count); column++) {
		auto_free char *text = gate_cell_text(set, row->series, column);

		fputs("  ", out);
		style_put_name(out, text, is_idle ? 0 : widths->keys[column]);
	}
	if (row->series->former) {
		fputs("  (was: ", out);
		style_put_whole_name(out, interner_get(&set->texts, row->series->former - 1));
		fputc(')', out);
	}
}

static void put_table(FILE *out, const struct run_set *set, const struct gate_scope *scope)
{
	struct table_widths widths = measure_columns(set, scope);
	const struct contrast *omitted = &scope->omitted;
	struct style style = style_for(out);

	fprintf(out, "\n%s" FIGURES, style.bold, "Change", "Interval", "Before", "After",
		"CPU change", widths.verdict, "Verdict");
	for (size_t column = 0; column < set->keys.count; column++)
		fprintf(out, "  %-*s", (int)widths.keys[column],
			key_infos[set->keys.at[column]].title);
	fprintf(out, "%s\n", style.plain);
	vec_for_each(row, &scope->rows) {
		fputs(row->verdict == CHANGE_NOISE ? style.dim : "", out);
		put_row(out, set, row, &widths);
		fprintf(out, "%s\n", style.plain);
	}
	if (scope->nr_omitted)
		fprintf(out, "%s" FIGURES "  %s%s\n", style.dim,
			gate_change_text(omitted->change).text, "",
			gate_time_text(omitted->means[BEFORE]).text,
			gate_time_text(omitted->means[AFTER]).text, "", widths.verdict, "",
			gate_omitted_text(scope).text, style.plain);
}

void gate_text_write(FILE *out, const struct gate *gate)
{
	struct gate_printer printer = { out, gate, style_put_whole_name, "" };
	struct style style = style_for(out);

	vec_for_each(scope, &gate->scopes) {
		put_headline(&printer, scope);
		put_table(out, gate->set, scope);
		fputs(gate_has_notes(gate, scope) ? "\n" : "", out);
		gate_put_notes(&printer, scope);
		if (!gate->limit.text)
			continue;
		fprintf(out, "\n%s%s:%s ", style.bold, gate_outcome_title(scope->outcome),
			style.plain);
		gate_put_outcome(&printer, scope);
		fputc('\n', out);
	}
}
