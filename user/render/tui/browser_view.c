// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "render/text/columns.h"
#include "render/tui/browser_view.h"
#include "render/tui/chart.h"

/* The least rows of a screen that has room for each of these. */
#define ROWS_FOR_TALL_STRIP 22
#define ROWS_FOR_STRIP 12
#define ROWS_FOR_HEADING 7

/* Text that is written through a stream. */
struct sentence {
	char *text;
	size_t size;
};

static FILE *sentence_open(struct sentence *sentence)
{
	FILE *out = open_memstream(&sentence->text, &sentence->size);

	if (!out)
		abort();
	return out;
}

char *browser_view_headline(const struct selection *selection, u32 place)
{
	struct sentence sentence;
	FILE *out = sentence_open(&sentence);

	columns_put_headline(out, selection, place, true);
	fclose(out);
	sentence.text[strcspn(sentence.text, "\n")] = 0;
	return sentence.text;
}

char *browser_view_ranges(const range_vec *ranges)
{
	struct sentence sentence;
	FILE *out = sentence_open(&sentence);

	vec_for_each(range, ranges) {
		fprintf(out, "%s%u%s", range == ranges->at ? "" : ",", range->first,
			range->last == range->first ? "" : "-");
		if (range->last != range->first && range->last != UINT32_MAX)
			fprintf(out, "%u", range->last);
	}
	fclose(out);
	return sentence.text;
}

static const struct selection *selection_of(const struct browser_view *view)
{
	return view->outline.nodes.count ? view->outline.stacks->selection : NULL;
}

static char *describe_state(const struct browser_view *view)
{
	const struct selection *selection = selection_of(view);
	struct sentence sentence;
	FILE *out = sentence_open(&sentence);

	if (view->state)
		fprintf(out, "  %s", view->state);
	if (selection) {
		const struct recording *rec = selection->rec;
		u32 place = view->outline.options->place;

		if (rec->end != RECORDING_WHOLE)
			fputs(rec->end == RECORDING_DAMAGED ? "  damaged" : "  cut short", out);
		if (recording_lost_records(rec))
			fprintf(out, "  %s records lost",
				style_count(recording_lost_records(rec)).text);
		if (selection->scopes.count > 1 && place == OUTLINE_ALL_SCOPES)
			fprintf(out, "  %zu scopes", selection->scopes.count);
		else if (selection->scopes.count > 1)
			fprintf(out, "  scope %u of %zu", place + 1, selection->scopes.count);
		if (*recording_info(rec, "engine"))
			fprintf(out, "  %s engine", recording_info(rec, "engine"));
	}
	fputc(' ', out);
	fclose(out);
	return sentence.text;
}

static void draw_title(const struct browser_view *view, struct screen *screen)
{
	auto_free char *state = describe_state(view);
	int start = MAX(screen->columns - screen_width(screen, state), screen->columns / 3);

	screen_fill_row(screen, 0, LOOK_REVERSE);
	screen_put(screen, 0, 1, start, LOOK_REVERSE | LOOK_BOLD, view->title);
	screen_put(screen, 0, start, screen->columns, LOOK_REVERSE, state);
}

/* This and the next two return the first row below what they draw. */
static int draw_scope(const struct browser_view *view, struct screen *screen, int row, u32 place)
{
	const struct selection *selection = selection_of(view);
	const char *name =
		recording_string(selection->rec, selection_scope(selection, place)->name);
	auto_free char *headline = browser_view_headline(selection, place);
	int height = screen->rows >= ROWS_FOR_TALL_STRIP ? 3 : 1;
	int width = screen->columns - CHART_MARGIN - 1;
	struct strip strip;

	screen_put(screen, row++, 1, screen->columns, LOOK_BOLD, headline);
	if (screen->rows < ROWS_FOR_STRIP || width <= 0 || selection->rec->weights == WEIGHTS_CPU)
		return row;
	if (view->history)
		strip_of_history(&strip, view->history, name, width);
	else
		strip_of_timeline(&strip, &view->timelines[place], selection->rec->began, width);
	chart_draw_strip(screen, row, height, &strip, &selection->filter->parallelism);
	return row + height + 1;
}

static int draw_filters(const struct browser_view *view, struct screen *screen, int row)
{
	const struct outline_options *options = view->outline.options;
	const struct selection *selection = selection_of(view);
	const struct measure *whole = &view->outline.nodes.at[0].measure;
	auto_free char *ranges = browser_view_ranges(&selection->filter->parallelism);
	struct sentence sentence;
	FILE *out;

	if (!filter_narrows(selection->filter) && !options->search && !options->focus)
		return row + (screen->rows >= ROWS_FOR_TALL_STRIP);
	out = sentence_open(&sentence);
	fputs("selected", out);
	if (options->place != OUTLINE_ALL_SCOPES && selection->rec->weights == WEIGHTS_LEDGER)
		fprintf(out, ": %s, %.1f%% of the elapsed time",
			style_time(costs_elapsed(&whole->cost)).text, whole->latency);
	if (selection->spans)
		fputs("  [running in spans]", out);
	if (*ranges)
		fprintf(out, "  [parallelism %s]", ranges);
	if (options->search)
		fprintf(out, "  [/%s]", options->search);
	if (options->focus)
		fprintf(out, "  [%s of %s]", options->callees ? "callees" : "callers",
			options->focus);
	fclose(out);
	screen_put(screen, row, 1, screen->columns, LOOK_PLAIN, sentence.text);
	free(sentence.text);
	return row + 1;
}

/* Among several scopes, the heading is that of the one under the cursor. */
static int draw_heading(const struct browser_view *view, struct screen *screen, int row)
{
	u32 place = view->outline.options->place;

	if (place == OUTLINE_ALL_SCOPES && view->lines.count) {
		size_t cursor = MIN(view->scroll.cursor, view->lines.count - 1);

		place = view->outline.nodes.at[view->lines.at[cursor].node].place;
	}
	if (place != OUTLINE_ALL_SCOPES)
		row = draw_scope(view, screen, row, place);
	return draw_filters(view, screen, row);
}

static void draw_table(struct browser_view *view, struct screen *screen, int row)
{
	const struct selection *selection = selection_of(view);

	if (row)
		row = draw_heading(view, screen, row);
	scroll_settle(&view->scroll, view->lines.count, screen->rows - row - 2);
	outline_table_draw(screen, row, &view->outline, &view->lines, &view->scroll);
	if (!view->lines.count)
		screen_put(screen, row + 1, 1, screen->columns, LOOK_PLAIN,
			   selection->scopes.count ?
				   "Nothing is selected. Esc takes a filter off." :
				   "Nothing ran in any scope.");
}

/* As many as fit, each a key and then what it does. */
static void draw_hints(struct screen *screen, const char *const *hints)
{
	for (int at = 1, row = screen->rows - 1; *hints; hints += 2) {
		if (at + (int)(strlen(hints[0]) + strlen(hints[1])) >= screen->columns)
			break;
		at = screen_put(screen, row, at, screen->columns, LOOK_BOLD, hints[0]);
		at = screen_put(screen, row, at + 1, screen->columns, LOOK_DIM, hints[1]) + 2;
	}
}

static void draw_last_row(const struct browser_view *view, struct screen *screen)
{
	static const char *const of_table[] = { "?",	 "help",    "q", "quit",
						"Enter", "open",    "/", "search",
						"s",	 "sort",    "p", "parallelism",
						"<",	 "callers", ">", "callees",
						"Tab",	 "scope",   NULL };
	static const char *const of_menu[] = { "Enter", "choose", "Esc", "back", NULL };
	static const char *const of_text[] = { "Esc", "back", "Space", "next page", NULL };
	int row = screen->rows - 1, end = screen->columns, at;

	screen_fill_row(screen, row, LOOK_PLAIN);
	if (view->prompt) {
		at = screen_put(screen, row, 1, end * 2 / 3, LOOK_BOLD, view->prompt);
		at = screen_put(screen, row, at + 1, end - 1, LOOK_PLAIN, view->typed);
		screen_put(screen, row, at, end, LOOK_REVERSE, " ");
	} else if (view->message) {
		screen_put(screen, row, 1, end, LOOK_BOLD, view->message);
	} else {
		draw_hints(screen, !view->panel.title ? of_table :
				   view->panel.menu   ? of_menu :
							of_text);
	}
}

void browser_view_draw(struct browser_view *view, struct screen *screen)
{
	int row;

	screen_erase(screen);
	row = screen->rows >= ROWS_FOR_HEADING;
	if (row)
		draw_title(view, screen);
	if (view->panel.title)
		panel_draw(&view->panel, screen, row);
	else if (selection_of(view))
		draw_table(view, screen, row);
	else
		screen_put(screen, row, 1, screen->columns, LOOK_PLAIN,
			   "Gathering the first interval...");
	draw_last_row(view, screen);
	screen_show(screen);
}

void browser_view_flash(struct screen *screen, const char *text)
{
	screen_fill_row(screen, screen->rows - 1, LOOK_PLAIN);
	screen_put(screen, screen->rows - 1, 1, screen->columns, LOOK_BOLD, text);
	screen_show(screen);
}
