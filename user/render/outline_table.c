// SPDX-License-Identifier: GPL-2.0-only
#include "render/chart.h"
#include "render/outline_table.h"
#include "render/style.h"

#define GAP 2
#define INDENT 2
#define MARK_WIDTH 2
#define MAX_NAME_WIDTH 24 /* of any but the last in a row */

enum column {
	COLUMN_WALL,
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
	enum order order;
} column_infos[NR_COLUMNS] = {
	[COLUMN_WALL] = { "Wall", 8, 36, ORDER_WALL },
	[COLUMN_LATENCY] = { "Latency", 7, 0, NR_ORDERS },
	[COLUMN_BAR] = { "", 10, 100, NR_ORDERS },
	[COLUMN_CPU_TIME] = { "CPU", 8, 72, ORDER_CPU },
	[COLUMN_OVERHEAD] = { "Overhead", 8, 90, NR_ORDERS },
	[COLUMN_THREADS] = { "Parallelism", 11, 56, ORDER_PARALLELISM },
	[COLUMN_SELF] = { "Self", 8, 80, NR_ORDERS },
};

struct table {
	struct screen *screen;
	const struct outline *outline;
	bool cpu_only;
	int names; /* the column where they begin */
	u32 shift; /* levels of indentation that are left out, to keep the cursor's name in sight */
	int widths[NR_KEYS];
};

char *outline_table_name(const struct outline *outline, const struct node *node, u32 place)
{
	const struct pieces *pieces = outline->pieces;
	const struct names *names = &pieces->selection->names;
	enum key key = node->kind == NODE_KEYS ? pieces->keys.at[place] : KEY_SYM;
	u32 value = node->values[place];

	if (key == KEY_PID || key == KEY_TID)
		return xformat("%u:%s", value,
			       names_text(names, pieces->contexts.at[node->context].comm));
	if (key_infos[key].numeric)
		return xformat("%u", value);
	return xformat("%s%s", names_text(names, value), node->inlined ? " (inlined)" : "");
}

static bool has_column(const struct table *table, enum column column)
{
	const struct outline_options *options = table->outline->options;

	if (column == COLUMN_SELF && !(options->focus ? options->callees : options->children))
		return false;
	if (table->cpu_only && column != COLUMN_BAR && column != COLUMN_SELF)
		return column == COLUMN_CPU_TIME || column == COLUMN_OVERHEAD;
	return table->screen->columns >= column_infos[column].least_screen;
}

static char *cell_text(const struct table *table, const struct node *node, enum column column)
{
	const struct measure *measure = &node->measure;
	u64 self = table->cpu_only ? node->self.cpu_ns : node->self.wall_ns;

	if (column == COLUMN_WALL)
		return xformat("%s", style_time(measure->weight.wall_ns).text);
	if (column == COLUMN_LATENCY &&
	    (node->kind != NODE_IDLE ||
	     table->outline->pieces->selection->rec->weights == WEIGHTS_LEDGER))
		return xformat("%.1f%%", measure->latency);
	if (node->kind == NODE_IDLE)
		return NULL;
	if (column == COLUMN_CPU_TIME)
		return xformat("%s", style_time(measure->weight.cpu_ns).text);
	if (column == COLUMN_OVERHEAD)
		return xformat("%.1f%%", measure->overhead);
	if (column == COLUMN_THREADS)
		return xformat("%.1f", measure->parallelism);
	if (column == COLUMN_SELF && self &&
	    (node->kind != NODE_CALL || table->outline->options->callees))
		return xformat("%s", style_time(self).text);
	return NULL;
}

static void put_right(const struct table *table, int row, int end, enum look look, const char *text)
{
	screen_put(table->screen, row, MAX(end - (int)strlen(text), 0), end, look, text);
}

static enum look title_look(const struct table *table, enum order order)
{
	return LOOK_BOLD | (table->outline->options->order == order ? LOOK_UNDERLINE : 0);
}

static void draw_titles(struct table *table, int row)
{
	const struct outline_options *options = table->outline->options;
	const struct key_list *keys = &table->outline->pieces->keys;
	enum look look = title_look(table, ORDER_NAME);
	struct screen *screen = table->screen;
	int at = 0, end = screen->columns;

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		const struct column_info *info = &column_infos[column];

		if (!has_column(table, column))
			continue;
		put_right(table, row, at + info->width, title_look(table, info->order),
			  info->title);
		at += info->width + GAP;
	}
	table->names = at;
	at += MARK_WIDTH;
	if (options->place == OUTLINE_ALL_SCOPES)
		at = screen_put(screen, row, at, end, look, "Scope / ");
	for (size_t i = 0; i < keys->count && !options->focus; i++) {
		int start = at;

		at = screen_put(screen, row, at, end, look, key_infos[keys->at[i]].title);
		if (i + 1 < keys->count)
			at = options->nested ? screen_put(screen, row, at, end, look, " / ") :
					       start + table->widths[i] + GAP;
	}
	if (options->focus)
		screen_put(screen, row, at, end, look, options->callees ? "Callees" : "Callers");
	else if (!recording_says(table->outline->pieces->selection->rec, "stacks", "none"))
		screen_put(screen, row, at, end, LOOK_DIM,
			   options->callees ? " / callees" : " / callers");
}

static void draw_figures(const struct table *table, int row, const struct node *node,
			 enum look look)
{
	int at = 0;

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		auto_free char *text = cell_text(table, node, column);
		int width = column_infos[column].width;

		if (!has_column(table, column))
			continue;
		if (column == COLUMN_BAR)
			chart_draw_bar(table->screen, row, at, width, look, &node->measure);
		else if (text)
			put_right(table, row, at + width, look, text);
		at += width + GAP;
	}
}

static const char *mark_of(const struct table *table, const struct outline_line *line)
{
	if (!table->outline->nodes.at[line->node].has_parts)
		return " ";
	if (table->screen->unicode)
		return line->open ? "▾" : "▸";
	return line->open ? "-" : "+";
}

static void draw_line(const struct table *table, int row, const struct outline_line *line,
		      bool chosen)
{
	const struct node *node = &table->outline->nodes.at[line->node];
	enum look look = line->hidden || node->kind == NODE_IDLE ? LOOK_DIM : LOOK_PLAIN;
	int at = table->names + (int)(line->indent - MIN(line->indent, table->shift)) * INDENT;
	struct screen *screen = table->screen;

	if (chosen) {
		look = LOOK_REVERSE;
		screen_fill_row(screen, row, look);
	}
	screen_put(screen, row, at, screen->columns, look, mark_of(table, line));
	at += MARK_WIDTH;
	if (line->hidden) {
		auto_free char *text = xformat("%s more", style_count(line->hidden).text);

		screen_put(screen, row, at, screen->columns, look, text);
		return;
	}
	draw_figures(table, row, node, look);
	if (node->found)
		look |= LOOK_BOLD | LOOK_UNDERLINE;
	else if (node->kind == NODE_SCOPE)
		look |= LOOK_BOLD;
	for (u32 i = node->first_key; i < MAX(node->end_key, 1); i++) {
		auto_free char *name = outline_table_name(table->outline, node, i);
		int end = i + 1 < node->end_key ? at + table->widths[i] : screen->columns;

		screen_put(screen, row, at, end, look, name);
		at = end + GAP;
	}
}

static void measure_names(struct table *table, const struct outline_line *lines, size_t count)
{
	const struct key_list *keys = &table->outline->pieces->keys;

	for (u32 key = 0; key < keys->count; key++)
		table->widths[key] = (int)strlen(key_infos[keys->at[key]].title);
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &table->outline->nodes.at[lines[i].node];

		for (u32 key = node->first_key; key + 1 < node->end_key; key++) {
			auto_free char *name = outline_table_name(table->outline, node, key);
			int width = screen_width(table->screen, name);

			table->widths[key] = MAX(table->widths[key], MIN(width, MAX_NAME_WIDTH));
		}
	}
}

void outline_table_draw(struct screen *screen, int row, const struct outline *outline,
			const outline_line_vec *lines, const struct scroll *scroll)
{
	struct table table = {
		.screen = screen,
		.outline = outline,
		.cpu_only = outline->pieces->selection->rec->weights == WEIGHTS_CPU,
	};
	size_t count = MIN(lines->count - scroll->top, scroll->height);
	u32 levels, indent = count ? lines->at[scroll->cursor].indent : 0;

	measure_names(&table, count ? lines->at + scroll->top : NULL, count);
	draw_titles(&table, row);
	levels = MAX(screen->columns - table.names, 0) / 2 / INDENT;
	table.shift = indent - MIN(indent, levels);
	for (size_t i = 0; i < count; i++)
		draw_line(&table, row + 1 + (int)i, &lines->at[scroll->top + i],
			  scroll->top + i == scroll->cursor);
}
