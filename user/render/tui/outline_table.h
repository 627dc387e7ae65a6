/* SPDX-License-Identifier: GPL-2.0-only */
/* An outline's lines as a table on the screen. */
#ifndef WPLAT_RENDER_TUI_OUTLINE_TABLE_H
#define WPLAT_RENDER_TUI_OUTLINE_TABLE_H

#include "render/tui/expand_state.h"
#include "render/tui/panel.h"

/* The titles go in @row, and the lines below it. @scroll has been settled. */
void outline_table_draw(struct screen *screen, int row, const struct outline *outline,
			const outline_line_vec *lines, const struct scroll *scroll);
/* The text of the node's value in that place. The caller frees it. */
char *outline_table_name(const struct outline *outline, const struct node *node, u32 place);

#endif
