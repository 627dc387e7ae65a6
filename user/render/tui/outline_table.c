// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/tui/chart.h"
#include "render/tui/outline_table.h"

#define GAP 2
#define INDENT 2
#define MARK_WIDTH 2
#define COUNT_WIDTH 15
#define MAX_NAME_WIDTH 24 /* of any but the last in a row */

enum column {
	COLUMN_WALL,
	COLUMN_IDLE,
	COLUMN_LATENCY,
	COLUMN_BAR,
	COLUMN_CPU_TIME,
	COLUMN_OVERHEAD,
	COLUMN_THREADS,
	COLUMN_SELF,
	NR_COLUMNS
};

static const struct column_info {
	const char *title;
	int width;
	int least_screen; /* a narrower one does without it */
	enum outline_order order;
} column_infos[NR_COLUMNS] = {
	[COLUMN_WALL] = { "Wall", 8, 36, ORDER_WALL },
	[COLUMN_IDLE] = { "Idle", 8, 36, NR_ORDERS },
	[COLUMN_LATENCY] = { "Latency", 7, 0, NR_ORDERS },
	[COLUMN_BAR] = { "", 10, 100, NR_ORDERS },
	[COLUMN_CPU_TIME] = { "CPU", 8, 72, ORDER_CPU },
	[COLUMN_OVERHEAD] = { "Overhead", 8, 90, NR_ORDERS },
	[COLUMN_THREADS] = { "Parallelism", 11, 56, ORDER_PARALLELISM },
	[COLUMN_SELF] = { "Self", 8, 80, NR_ORDERS },
};

struct printer {
	struct screen *screen;
	const struct outline *outline;
	bool cpu_only;
	bool with_idle; /* some step has idle time */
	enum metric overhead;
	int names; /* the column where they begin */
	u32 shift; /* levels of indentation that are left out, to keep the cursor's name in sight */
	int widths[MAX_KEYS];
};

char *outline_table_name(const struct outline *outline, const struct node *node, u32 place)
{
	const struct stack_table *stacks = outline->stacks;
	const struct names *names = &stacks->selection->names;
	enum key key = node->kind == NODE_KEYS ? stacks->keys.at[place] : KEY_SYM;
	u32 value = node->values[place];

	if (key_infos[key].with_comm)
		return xformat("%u:%s", value,
			       names_text(names, table_comm(&stacks->table, node->named)));
	if (key_infos[key].numeric)
		return xformat("%u", value);
	return xformat("%s%s", names_text(names, value), node->inlined ? " (inlined)" : "");
}

static bool has_column(const struct printer *printer, enum column column)
{
	const struct outline_options *options = printer->outline->options;

	if (column == COLUMN_SELF && !(options->focus ? options->callees : options->children))
		return false;
	if (column == COLUMN_IDLE && !printer->with_idle)
		return false;
	if (printer->cpu_only && column != COLUMN_BAR && column != COLUMN_SELF)
		return column == COLUMN_CPU_TIME || column == COLUMN_OVERHEAD;
	return printer->screen->columns >= column_infos[column].least_screen;
}

/* A count has all its digits. */
static int width_of(const struct printer *printer, enum column column)
{
	return printer->overhead == METRIC_EVENTS &&
			       (column == COLUMN_CPU_TIME || column == COLUMN_SELF) ?
		       COUNT_WIDTH :
		       column_infos[column].width;
}

static char *cell_text(const struct printer *printer, const struct node *node, enum column column)
{
	const struct measure *measure = &node->measure;
	const struct recording *rec = printer->outline->stacks->selection->rec;

	if (node->kind == NODE_IDLE && printer->with_idle && column <= COLUMN_IDLE)
		return column == COLUMN_IDLE ?
			       xformat("%s", style_time(measure->cost.wall_ns).text) :
			       NULL;
	if (column == COLUMN_IDLE && measure->cost.idle_ns)
		return xformat("%s", style_time(measure->cost.idle_ns).text);
	if (column == COLUMN_WALL)
		return xformat("%s", style_time(measure->cost.wall_ns).text);
	if (column == COLUMN_LATENCY && (node->kind != NODE_IDLE || rec->weights == WEIGHTS_LEDGER))
		return xformat("%.1f%%", measure->latency);
	if (node->kind == NODE_IDLE)
		return NULL;
	if (column == COLUMN_CPU_TIME)
		return xformat(
			"%s",
			style_cost(printer->overhead, measure->cost.of[printer->overhead]).text);
	if (column == COLUMN_OVERHEAD)
		return xformat("%.1f%%", measure->overhead);
	if (column == COLUMN_THREADS)
		return xformat("%.1f", measure->parallelism);
	if (column == COLUMN_SELF && node->self &&
	    (node->kind != NODE_CALL || printer->outline->options->callees))
		return xformat("%s", style_cost(metric_default(rec), node->self).text);
	return NULL;
}

static void put_right(const struct printer *printer, int row, int end, enum look look,
		      const char *text)
{
	screen_put(printer->screen, row, MAX(end - (int)strlen(text), 0), end, look, text);
}

static enum look title_look(const struct printer *printer, enum outline_order order)
{
	return LOOK_BOLD | (printer->outline->options->order == order ? LOOK_UNDERLINE : 0);
}

static void draw_titles(struct printer *printer, int row)
{
	const struct outline_options *options = printer->outline->options;
	const struct key_list *keys = &printer->outline->stacks->keys;
	enum look look = title_look(printer, ORDER_NAME);
	struct screen *screen = printer->screen;
	int at = 0, end = screen->columns;

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		const struct column_info *info = &column_infos[column];

		if (!has_column(printer, column))
			continue;
		put_right(printer, row, at + width_of(printer, column),
			  title_look(printer, info->order),
			  column == COLUMN_CPU_TIME ? metric_infos[printer->overhead].title :
						      info->title);
		at += width_of(printer, column) + GAP;
	}
	printer->names = at;
	at += MARK_WIDTH;
	if (options->place == OUTLINE_ALL_SCOPES)
		at = screen_put(screen, row, at, end, look, "Scope / ");
	for (size_t i = 0; i < keys->count && !options->focus; i++) {
		int start = at;

		at = screen_put(screen, row, at, end, look, key_infos[keys->at[i]].title);
		if (i + 1 < keys->count)
			at = options->nested ? screen_put(screen, row, at, end, look, " / ") :
					       start + printer->widths[i] + GAP;
	}
	if (options->focus)
		screen_put(screen, row, at, end, look, options->callees ? "Callees" : "Callers");
	else if (!recording_says(printer->outline->stacks->selection->rec, "stacks", "none"))
		screen_put(screen, row, at, end, LOOK_DIM,
			   options->callees ? " / callees" : " / callers");
}

static void draw_figures(const struct printer *printer, int row, const struct node *node,
			 enum look look)
{
	int at = 0;

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		auto_free char *text = cell_text(printer, node, column);
		int width = width_of(printer, column);

		if (!has_column(printer, column))
			continue;
		if (column == COLUMN_BAR)
			chart_draw_bar(printer->screen, row, at, width, look, &node->measure);
		else if (text)
			put_right(printer, row, at + width, look, text);
		at += width + GAP;
	}
}

static const char *mark_of(const struct printer *printer, const struct outline_line *line)
{
	if (!printer->outline->nodes.at[line->node].has_parts)
		return " ";
	if (printer->screen->unicode)
		return line->open ? "▾" : "▸";
	return line->open ? "-" : "+";
}

static void draw_line(const struct printer *printer, int row, const struct outline_line *line,
		      bool chosen)
{
	const struct node *node = &printer->outline->nodes.at[line->node];
	enum look look = line->hidden || node->kind == NODE_IDLE ? LOOK_DIM : LOOK_PLAIN;
	int at = printer->names + (int)(line->indent - MIN(line->indent, printer->shift)) * INDENT;
	struct screen *screen = printer->screen;

	if (chosen) {
		look = LOOK_REVERSE;
		screen_fill_row(screen, row, look);
	}
	screen_put(screen, row, at, screen->columns, look, mark_of(printer, line));
	at += MARK_WIDTH;
	if (line->hidden) {
		auto_free char *text = xformat("%s more", style_count(line->hidden).text);

		screen_put(screen, row, at, screen->columns, look, text);
		return;
	}
	draw_figures(printer, row, node, look);
	if (node->found)
		look |= LOOK_BOLD | LOOK_UNDERLINE;
	else if (node->kind == NODE_SCOPE)
		look |= LOOK_BOLD;
	for (u32 i = node->first_key; i < MAX(node->end_key, 1); i++) {
		auto_free char *name = outline_table_name(printer->outline, node, i);
		int end = i + 1 < node->end_key ? at + printer->widths[i] : screen->columns;

		screen_put(screen, row, at, end, look, name);
		at = end + GAP;
	}
}

static void measure_names(struct printer *printer, const struct outline_line *lines, size_t count)
{
	const struct key_list *keys = &printer->outline->stacks->keys;

	for (u32 key = 0; key < keys->count; key++)
		printer->widths[key] = (int)strlen(key_infos[keys->at[key]].title);
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &printer->outline->nodes.at[lines[i].node];

		for (u32 key = node->first_key; key + 1 < node->end_key; key++) {
			auto_free char *name = outline_table_name(printer->outline, node, key);
			int width = screen_width(printer->screen, name);

			printer->widths[key] =
				MAX(printer->widths[key], MIN(width, MAX_NAME_WIDTH));
		}
	}
}

void outline_table_draw(struct screen *screen, int row, const struct outline *outline,
			const outline_line_vec *lines, const struct scroll *scroll)
{
	struct printer printer = {
		.screen = screen,
		.outline = outline,
		.cpu_only = outline->stacks->selection->rec->weights == WEIGHTS_CPU,
		.with_idle = outline->nodes.at[0].measure.cost.idle_ns,
		.overhead = metric_of_overhead(outline->stacks->selection->rec),
	};
	size_t count = MIN(lines->count - scroll->top, scroll->height);
	u32 levels, indent = count ? lines->at[scroll->cursor].indent : 0;

	measure_names(&printer, count ? lines->at + scroll->top : NULL, count);
	draw_titles(&printer, row);
	levels = MAX(screen->columns - printer.names, 0) / 2 / INDENT;
	printer.shift = indent - MIN(indent, levels);
	for (size_t i = 0; i < count; i++)
		draw_line(&printer, row + 1 + (int)i, &lines->at[scroll->top + i],
			  scroll->top + i == scroll->cursor);
}
