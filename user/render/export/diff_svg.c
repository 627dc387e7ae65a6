// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/diff_svg.h"
#include "render/export/svg.h"
#include "render/format/style.h"

/* By grade, from the lowest. */
static const struct svg_key grades[2 * FLAME_DIFF_GRADES + 1] = {
	{ "less4", "gone" },	   { "less3", "much less" }, { "less2", "less" },
	{ "less1", "a bit less" }, { "same", "within 5%" },  { "more1", "a bit more" },
	{ "more2", "more" },	   { "more3", "much more" }, { "more4", "new" },
};

static char *figures_of(const struct flame_diff *diff, struct flame_shift shift)
{
	enum metric metric = diff->flame.metric;

	return xformat("%s to %s, %s", style_cost(metric, shift.ns[BEFORE]).text,
		       style_cost(metric, shift.ns[AFTER]).text,
		       style_cost_change(metric, shift.change_ns).text);
}

static struct svg_paint paint(const struct flame_box *box, const char *name, const void *context)
{
	struct flame_shift shift = flame_diff_shift(context, box->node);

	return (struct svg_paint){ xformat("%s", grades[shift.grade + FLAME_DIFF_GRADES].class),
				   figures_of(context, shift) };
}

void diff_svg_write(FILE *out, struct selection *const sides[NR_SIDES], enum metric metric)
{
	auto_free char *figures = NULL, *title = NULL;
	struct flame_diff diff;

	flame_diff_init(&diff, sides, metric);
	figures = figures_of(&diff, flame_diff_shift(&diff, 0));
	title = xformat("The change in %s%s: %s",
			filter_narrows(sides[AFTER]->filter) ? "selected " : "",
			metric_infos[metric].noun, figures);
	svg_draw(
		out, &diff.flame,
		&(struct svg_look){
			.title = title,
			.hint = metric == METRIC_EVENTS ?
					"Width is the mean of the two counts, and colour is the change." :
					"Width is the mean of the two times, and colour is the change.",
			.keys = grades,
			.nr_keys = ARRAY_SIZE(grades),
			.paint = paint,
			.context = &diff,
		});
	flame_diff_deinit(&diff);
}
