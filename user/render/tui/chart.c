// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/tui/chart.h"

#define STEPS 8 /* in a character */
#define SERIAL_BELOW 1.5

static const char *const rising[2][STEPS + 1] = {
	{ " ", "_", ".", ".", ":", ":", "=", "#", "#" },
	{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
};
static const char *const widening[2][STEPS + 1] = {
	{ " ", " ", " ", " ", "#", "#", "#", "#", "#" },
	{ " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" },
};

static enum look colour_of(double parallelism)
{
	if (parallelism <= 0)
		return LOOK_DIM;
	return parallelism < SERIAL_BELOW ? LOOK_SERIAL : LOOK_PARALLEL;
}

/* How much of the @index-th character is filled, by @steps in all. */
static int filling(int steps, int index)
{
	return MIN(MAX(steps - index * STEPS, 0), STEPS);
}

static void draw_times(struct screen *screen, int row, const struct strip *strip)
{
	static const char legend[] = "threads running";
	struct figure from = style_time(strip->from_ns), to = style_time(strip->to_ns);
	int end = screen->columns;
	int left = screen_put(screen, row, CHART_MARGIN, end, LOOK_DIM, from.text);
	int right = MAX(CHART_MARGIN + (int)(strip->count - strlen(to.text)), left + 2);

	screen_put(screen, row, right, end, LOOK_DIM, to.text);
	if (right - left >= (int)sizeof(legend) + 3)
		screen_put(screen, row, (left + right - (int)strlen(legend)) / 2, end, LOOK_DIM,
			   legend);
	else
		screen_put(screen, row, right + (int)strlen(to.text) + 3, end, LOOK_DIM, legend);
}

void chart_draw_strip(struct screen *screen, int row, int height, const struct strip *strip,
		      const range_vec *selected)
{
	auto_free char *peak = xformat("%*u", CHART_MARGIN - 2, strip->peak);

	screen_put(screen, row, 0, CHART_MARGIN, LOOK_DIM, peak);
	for (int level = 0; level < height; level++) {
		int at = row + height - 1 - level;

		screen_put(screen, at, CHART_MARGIN - 1, CHART_MARGIN, LOOK_DIM,
			   screen->unicode ? "│" : "|");
		for (u32 i = 0; i < strip->count; i++) {
			int steps = (int)strip_height(strip, i, height * STEPS);

			screen_put(screen, at, CHART_MARGIN + (int)i, screen->columns,
				   strip_is_selected(strip, i, selected) ?
					   colour_of(strip->columns[i]) :
					   LOOK_DIM,
				   rising[screen->unicode][filling(steps, level)]);
		}
	}
	draw_times(screen, row + height, strip);
}

void chart_draw_bar(struct screen *screen, int row, int column, int width, enum look look,
		    const struct measure *measure)
{
	int steps = (int)(MIN(measure->share, 100) / 100 * width * STEPS + 0.5);

	for (int i = 0; i < width; i++)
		screen_put(screen, row, column + i, column + width,
			   look ?: colour_of(measure->parallelism),
			   widening[screen->unicode][filling(steps, i)]);
}
