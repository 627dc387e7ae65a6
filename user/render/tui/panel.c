// SPDX-License-Identifier: GPL-2.0-only
#include "render/tui/panel.h"

#define MARGIN 3

void scroll_settle(struct scroll *scroll, size_t count, int height)
{
	scroll->height = MAX(height, 1);
	scroll->cursor = MIN(scroll->cursor, count - !!count);
	scroll->top = MIN(MIN(scroll->top, scroll->cursor), count - MIN(count, scroll->height));
	if (scroll->cursor >= scroll->top + scroll->height)
		scroll->top = scroll->cursor + 1 - scroll->height;
}

static void texts_deinit(text_vec *texts)
{
	vec_for_each(text, texts)
		free(*text);
	vec_deinit(texts);
}

/* The bytes of @text that go on one line: whole words if there are any, and never none. */
static size_t fitting(const struct screen *screen, const char *text)
{
	int room = screen->columns - MARGIN - 1, used = 0;
	size_t at = 0, words = 0;

	while (text[at]) {
		int length = MAX(mblen(text + at, MB_CUR_MAX), 1);
		auto_free char *character = xstrndup_text(text + at, length);

		used += screen_width(screen, character);
		if (at && used > room)
			return words ?: at;
		at += length;
		if (*character == ' ' && used > room / 2)
			words = at;
	}
	return at;
}

static void wrap(const struct screen *screen, const char *text, text_vec *lines)
{
	do {
		size_t length = fitting(screen, text);

		*vec_push(lines) = xstrndup_text(text, length);
		text += length;
	} while (*text);
}

void panel_draw(struct panel *panel, struct screen *screen, int row)
{
	struct scroll *scroll = &panel->scroll;
	text_vec wrapped = {}, *lines = panel->menu ? &panel->items : &wrapped;

	for (size_t i = 0; !panel->menu && i < panel->items.count; i++)
		wrap(screen, panel->items.at[i], &wrapped);
	panel->nr_lines = lines->count;
	screen_put(screen, row++, 1, screen->columns, LOOK_BOLD, panel->title);
	scroll_settle(scroll, lines->count, screen->rows - row - 1);
	/* Text has no cursor to see, so each key moves the page. */
	if (!panel->menu)
		scroll->top = scroll->cursor =
			MIN(scroll->cursor, lines->count - MIN(lines->count, scroll->height));
	for (size_t i = scroll->top; i < MIN(lines->count, scroll->top + scroll->height); i++) {
		enum look look = panel->menu && i == scroll->cursor ? LOOK_REVERSE : LOOK_PLAIN;

		screen_fill_row(screen, row, look);
		screen_put(screen, row++, MARGIN, screen->columns, look, lines->at[i]);
	}
	texts_deinit(&wrapped);
}

void panel_close(struct panel *panel)
{
	texts_deinit(&panel->items);
	*panel = (struct panel){};
}
