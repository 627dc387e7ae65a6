/* SPDX-License-Identifier: GPL-2.0-only */
/* The pictures that are made of characters. */
#ifndef WPLAT_RENDER_TUI_CHART_H
#define WPLAT_RENDER_TUI_CHART_H

#include "analysis/query/measure.h"
#include "analysis/timeline/strip.h"
#include "render/tui/screen.h"

#define CHART_MARGIN 5 /* columns on the left of a strip, for its scale */

/* Takes @height rows from @row, and one more for the times. What is not @selected is dimmed. */
void chart_draw_strip(struct screen *screen, int row, int height, const struct strip *strip,
		      const range_vec *selected);
/* The measure's share, as a part of @width columns. A @look other than plain replaces its colour. */
void chart_draw_bar(struct screen *screen, int row, int column, int width, enum look look,
		    const struct measure *measure);

#endif
