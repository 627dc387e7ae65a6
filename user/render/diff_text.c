// SPDX-License-Identifier: GPL-2.0-only
#include "render/diff_text.h"
#include "render/table.h"

#define TITLES "   Change    Before     After  CPU change   Parallelism"
#define PARALLELISM_WIDTH 12
#define MAX_COLUMN_WIDTH 40

struct table {
	FILE *out;
	struct style style;
	const struct diff *diff;
	size_t widths[NR_KEYS];
};

static char *cell_text(const struct diff *diff, const struct diff_row *row, size_t column)
{
	if (key_infos[diff->keys.at[column]].numeric)
		return xformat("%u", row->values[column]);
	return xformat("%s", interner_get(&diff->texts, row->values[column]));
}

static void measure_columns(struct table *table, const struct diff_scope *scope)
{
	for (size_t column = 0; column + 1 < table->diff->keys.count; column++) {
		size_t *width = &table->widths[column];

		*width = strlen(key_infos[table->diff->keys.at[column]].title);
		vec_for_each(row, &scope->rows) {
			auto_free char *text = cell_text(table->diff, row, column);

			*width = MAX(*width, MIN(style_name_width(text), MAX_COLUMN_WIDTH));
		}
	}
}

static void put_headline(const struct table *table, const struct diff_scope *scope)
{
	const struct delta *whole = &scope->whole;

	table_put_scope(table->out, table->diff->sides[AFTER]->rec, scope->sides[AFTER],
			scope == table->diff->scopes.at);
	if (whole->wall_ns)
		fprintf(table->out, "%s %s (%+.1f%%)\n", style_time(magnitude(whole->wall_ns)).text,
			whole->wall_ns < 0 ? "faster" : "slower", whole->wall_percent);
	else
		fputs("no change\n", table->out);
	fprintf(table->out, "  elapsed  %8s -> %s\n", style_time(whole->sides[BEFORE].wall_ns).text,
		style_time(whole->sides[AFTER].wall_ns).text);
	fprintf(table->out, "  CPU      %8s -> %s (%+.1f%%)\n",
		style_time(whole->sides[BEFORE].cpu_ns).text,
		style_time(whole->sides[AFTER].cpu_ns).text, whole->cpu_percent);
}

static void put_delta(const struct table *table, const struct delta *delta)
{
	bool ran[NR_SIDES] = { delta->sides[BEFORE].cpu_ns, delta->sides[AFTER].cpu_ns };
	struct figure parallelism = {};

	if (ran[BEFORE] && ran[AFTER])
		parallelism = style_figure("%.1f -> %.1f", delta->parallelism[BEFORE],
					   delta->parallelism[AFTER]);
	else if (ran[BEFORE] || ran[AFTER])
		parallelism = style_figure("%s", ran[BEFORE] ? "gone" : "new");
	fprintf(table->out, "%9s  %8s  %8s  %10s  %*s", style_change(delta->wall_ns).text,
		style_time(delta->sides[BEFORE].wall_ns).text,
		style_time(delta->sides[AFTER].wall_ns).text,
		*parallelism.text ? style_change(delta->cpu_ns).text : "", PARALLELISM_WIDTH,
		parallelism.text);
}

static void put_cells(const struct table *table, const struct diff_row *row, bool aligned)
{
	for (size_t column = 0; column < table->diff->keys.count; column++) {
		auto_free char *text = cell_text(table->diff, row, column);

		fputs(aligned ? "  " : column ? " / " : "", table->out);
		style_put_name(table->out, text, aligned ? table->widths[column] : 0);
	}
}

static void put_row(const struct table *table, const struct diff_row *row)
{
	put_delta(table, &row->delta);
	put_cells(table, row, true);
	if (row->former) {
		fprintf(table->out, "  %s(was: ", table->style.dim);
		style_put_name(table->out, interner_get(&table->diff->texts, row->former - 1), 0);
		fprintf(table->out, ")%s", table->style.plain);
	}
	fputc('\n', table->out);
}

static void put_extra(const struct table *table, const struct delta *delta, const char *emphasis,
		      const char *name)
{
	fputs(emphasis, table->out);
	put_delta(table, delta);
	fprintf(table->out, "  %s%s\n", name, table->style.plain);
}

static void put_rows(const struct table *table, const struct diff_scope *scope)
{
	const struct delta *idle = &scope->idle;
	auto_free char *small = xformat("[%s smaller change%s]", style_count(scope->nr_small).text,
					scope->nr_small > 1 ? "s" : "");
	bool idle_due = idle->sides[BEFORE].wall_ns || idle->sides[AFTER].wall_ns;

	vec_for_each(row, &scope->rows) {
		if (idle_due && magnitude(row->delta.wall_ns) < magnitude(idle->wall_ns)) {
			put_extra(table, idle, table->style.dim, "[idle]");
			idle_due = false;
		}
		put_row(table, row);
	}
	if (idle_due)
		put_extra(table, idle, table->style.dim, "[idle]");
	if (scope->nr_small)
		put_extra(table, &scope->small, table->style.dim, small);
	put_extra(table, &scope->sum, table->style.bold,
		  filter_narrows(table->diff->sides[AFTER]->filter) ? "[total selected]" :
								      "[total]");
}

/* Of the whole, or else of the row that changed most. */
static void put_trade(const struct table *table, const struct diff_scope *scope)
{
	const struct diff_row *row =
		!scope->whole.trade && scope->rows.count ? scope->rows.at : NULL;
	const struct delta *delta = row ? &row->delta : &scope->whole;
	bool gain = delta->trade == TRADE_CPU_FOR_WALL;

	if (!delta->trade)
		return;
	fprintf(table->out, "\n%s%s%s ", table->style.bold,
		gain ? "More CPU time, less waiting:" : "Less CPU time, more waiting:",
		table->style.plain);
	if (row)
		put_cells(table, row, false);
	else
		fputs("the whole", table->out);
	fprintf(table->out, " took %s %s CPU time, and %s %s on the clock.\n",
		style_time(magnitude(delta->cpu_ns)).text, gain ? "more" : "less",
		style_time(magnitude(delta->wall_ns)).text, gain ? "less" : "more");
	fprintf(table->out, "A CPU profile would call that %s.\n",
		gain ? "a regression" : "an improvement");
}

void diff_text_write(FILE *out, const struct diff *diff)
{
	struct table table = { .out = out, .style = style_for(out), .diff = diff };

	vec_for_each(scope, &diff->scopes) {
		put_headline(&table, scope);
		measure_columns(&table, scope);
		fprintf(out, "\n%s" TITLES, table.style.bold);
		for (size_t column = 0; column < diff->keys.count; column++)
			fprintf(out, "  %-*s", (int)table.widths[column],
				key_infos[diff->keys.at[column]].title);
		fprintf(out, "%s\n", table.style.plain);
		put_rows(&table, scope);
		put_trade(&table, scope);
	}
}
