// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/text/step_columns.h"

#define GAP 2
#define FIRST_WIDTH 8 /* as in every other table */

static const char *const titles[NR_STEP_COLUMNS] = {
	"Wall",	       "Idle",	"Latency",  "CPU",   "Overhead",
	"Parallelism", "Start", "Duration", "Slack", "Peak RSS",
};

static const struct figure blank;

static struct figure cell_of_runs(const struct runs *runs, enum step_column column)
{
	if (!runs->count)
		return blank;
	if (column == STEP_COLUMN_START)
		return style_offset(runs->start_ns);
	if (column == STEP_COLUMN_DURATION)
		return style_time(runs->duration_ns);
	if (column == STEP_COLUMN_SLACK)
		return runs->has_slack ? style_time(runs->slack_ns) : blank;
	return runs->max_rss_bytes ? style_bytes(runs->max_rss_bytes) : blank;
}

static struct figure cell_of_row(const struct step_columns *columns, const struct row *row,
				 enum step_column column)
{
	const struct measure *measure = row_total(row);
	enum metric overhead = metric_of_overhead(columns->rec);
	bool has_wall = metric_is_recorded(METRIC_WALL, columns->rec);

	switch (column) {
	case STEP_COLUMN_WALL:
		return has_wall ? style_time(measure->cost.wall_ns) : blank;
	case STEP_COLUMN_IDLE:
		return measure->cost.idle_ns ? style_time(measure->cost.idle_ns) : blank;
	case STEP_COLUMN_LATENCY:
		return has_wall ? style_figure("%.1f%%", measure->latency) : blank;
	case STEP_COLUMN_CPU:
		return style_cost(overhead, measure->cost.of[overhead]);
	case STEP_COLUMN_OVERHEAD:
		/* It says least about a step, and so makes room for the columns of its runs. */
		return columns->with_runs && has_wall ? blank :
							style_figure("%.1f%%", measure->overhead);
	case STEP_COLUMN_PARALLELISM:
		return measure->cost.wall_ns ? style_figure("%.1f", measure->parallelism) : blank;
	default:
		return columns->with_runs ? cell_of_runs(&row->runs, column) : blank;
	}
}

static struct figure cell_of_idle(const struct step_columns *columns, const struct measure *idle,
				  enum step_column column)
{
	if (column == (columns->widths[STEP_COLUMN_IDLE] ? STEP_COLUMN_IDLE : STEP_COLUMN_WALL))
		return style_time(idle->cost.wall_ns);
	if (column == STEP_COLUMN_LATENCY && columns->rec->weights == WEIGHTS_LEDGER)
		return style_figure("%.1f%%", idle->latency);
	return blank;
}

static const char *title_of(const struct step_columns *columns, enum step_column column)
{
	return column == STEP_COLUMN_CPU ? metric_infos[metric_of_overhead(columns->rec)].title :
					   titles[column];
}

static void make_room(struct step_columns *columns, enum step_column column, struct figure cell)
{
	size_t needed = MAX(strlen(cell.text), strlen(title_of(columns, column)));
	int width = (int)(column == STEP_COLUMN_WALL ? MAX(needed, FIRST_WIDTH) : needed + GAP);

	if (*cell.text)
		columns->widths[column] = MAX(columns->widths[column], width);
}

void step_columns_init(struct step_columns *columns, const struct recording *rec,
		       const struct scope_profile *scope, bool with_runs)
{
	*columns = (struct step_columns){ .rec = rec, .with_runs = with_runs };
	vec_for_each(row, &scope->rows)
		for (enum step_column column = 0; column < NR_STEP_COLUMNS; column++)
			make_room(columns, column, cell_of_row(columns, row, column));
	for (enum step_column column = 0; scope->idle.cost.wall_ns && column < NR_STEP_COLUMNS;
	     column++)
		make_room(columns, column, cell_of_idle(columns, &scope->idle, column));
}

void step_columns_put_titles(FILE *out, const struct step_columns *columns)
{
	for (enum step_column column = 0; column < NR_STEP_COLUMNS; column++)
		if (columns->widths[column])
			fprintf(out, "%*s", columns->widths[column], title_of(columns, column));
}

void step_columns_put_row(FILE *out, const struct step_columns *columns, const struct row *row)
{
	for (enum step_column column = 0; column < NR_STEP_COLUMNS; column++)
		fprintf(out, "%*s", columns->widths[column],
			cell_of_row(columns, row, column).text);
}

void step_columns_put_idle(FILE *out, const struct step_columns *columns,
			   const struct measure *idle)
{
	for (enum step_column column = 0; column < NR_STEP_COLUMNS; column++)
		fprintf(out, "%*s", columns->widths[column],
			cell_of_idle(columns, idle, column).text);
}
