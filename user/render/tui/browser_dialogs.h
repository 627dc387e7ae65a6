/* SPDX-License-Identifier: GPL-2.0-only */
/* The browser's prompts, menus and pages, and what their answers do. */
#ifndef WPLAT_RENDER_TUI_BROWSER_DIALOGS_H
#define WPLAT_RENDER_TUI_BROWSER_DIALOGS_H

#include "render/tui/browser.h"

void dialog_help(struct browser *browser);
void dialog_details(struct browser *browser);
void dialog_search(struct browser *browser);
void dialog_parallelism(struct browser *browser);
void dialog_limit(struct browser *browser);
void dialog_sort(struct browser *browser);
void dialog_scope(struct browser *browser);

/* Shows the scope in that place, or all of them. */
void browser_choose_scope(struct browser *browser, u32 place);
/* Moves to the next line that the search found, starting @step lines from the cursor. */
void browser_find(struct browser *browser, int step);

#endif
