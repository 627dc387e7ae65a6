/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists that scroll: menus, and text to read. */
#ifndef WPLAT_RENDER_TUI_PANEL_H
#define WPLAT_RENDER_TUI_PANEL_H

#include "render/tui/screen.h"

/* A place in a list that may be longer than the screen. */
struct scroll {
	size_t cursor;
	size_t top;
	size_t height;
};

/* Moves the cursor into the list, and the top so that the cursor is in sight. */
void scroll_settle(struct scroll *scroll, size_t count, int height);

typedef VEC(char *) text_vec;

/* All zeros is a closed one. */
struct panel {
	const char *title;
	bool menu; /* otherwise its items are wrapped */
	text_vec items;
	size_t nr_lines; /* as it was last drawn */
	struct scroll scroll;
};

/* It takes all from @row to the last row but one. */
void panel_draw(struct panel *panel, struct screen *screen, int row);
void panel_close(struct panel *panel);

#endif
