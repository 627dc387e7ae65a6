/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole screen of report --tui and of top. */
#ifndef WPLAT_RENDER_TUI_BROWSER_VIEW_H
#define WPLAT_RENDER_TUI_BROWSER_VIEW_H

#include "analysis/timeline/strip.h"
#include "render/tui/outline_table.h"

struct browser_view {
	const char *title;
	const char *state;	/* such as "frozen", or NULL */
	struct outline outline; /* it has no nodes until there is a recording */
	outline_line_vec lines;
	struct scroll scroll;
	/* Parallelism over time comes from one of these. */
	const struct timeline *timelines;
	const struct strip_history *history;

	struct panel panel;
	const char *prompt; /* NULL unless something is being typed */
	char *typed;
	char *message; /* in the place of the list of keys, or NULL */
};

/* It settles the two scrolls, whose heights depend on the screen. */
void browser_view_draw(struct browser_view *view, struct screen *screen);
/* Shows @text in the last row at once, until the next drawing. */
void browser_view_flash(struct screen *screen, const char *text);
/* The scope's name, elapsed time, CPU time and parallelism, for the caller to free. */
char *browser_view_headline(const struct selection *selection, u32 place);
/* As they would be typed, for the caller to free. */
char *browser_view_ranges(const range_vec *ranges);

#endif
