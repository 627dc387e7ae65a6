/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reader has asked to see, in report --tui and in top, and the view that follows. */
#ifndef WPLAT_RENDER_TUI_BROWSER_H
#define WPLAT_RENDER_TUI_BROWSER_H

#include "analysis/profile/profile.h"
#include "render/tui/browser_view.h"

struct browser {
	struct screen screen;
	struct browser_view view;
	struct selection *selection; /* NULL until there is one */
	struct filter *filter;	     /* the selection's */
	struct stack_table stacks;

	/* These are by name, so that they hold from one recording to the next. */
	struct key_list keys;
	struct outline_options options;
	char *scope; /* NULL for all */
	struct expand_state expanded;
	bool follows; /* the cursor keeps to its row when the rows change their order */

	bool frozen;
	u32 before_focus; /* the line to go back to */
	/* For the prompt or the menu that is open. */
	void (*take_text)(struct browser *browser, const char *text);
	void (*take_choice)(struct browser *browser, size_t index);
};

/* Sets the keys and options from those of a report. A browser starts as zeros. */
void browser_configure(struct browser *browser, struct filter *filter,
		       const struct profile_options *profile);
/* Fails if there is a key that cannot be browsed. */
struct error *browser_check_keys(const struct key_list *keys, bool live);
/* Puts the terminal back too. */
void browser_deinit(struct browser *browser);

/* The selection before this one is no longer used. */
void browser_load(struct browser *browser, struct selection *selection);
/* After a change of the keys or the filter. */
void browser_gather(struct browser *browser);
/* After one of the options or the scope. */
void browser_build(struct browser *browser);
/* After a node is opened or closed. */
void browser_lay_out(struct browser *browser);
/* Returns whether there is such a line. */
bool browser_go_to(struct browser *browser, u32 id);

PRINTF_LIKE(2) void browser_say(struct browser *browser, const char *format, ...);

static inline struct outline_line *browser_line(const struct browser *browser)
{
	const struct browser_view *view = &browser->view;

	return view->lines.count ? &view->lines.at[view->scroll.cursor] : NULL;
}

static inline void browser_draw(struct browser *browser)
{
	browser_view_draw(&browser->view, &browser->screen);
}

#endif
