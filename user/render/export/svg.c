// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/flame.h"
#include "render/export/svg.h"
#include "render/format/assets.h"
#include "render/format/spelling.h"
#include "render/format/style.h"

/* In pixels. The script widens the picture to its window. */
#define WIDTH 1200
#define MARGIN 12
#define HEADER_HEIGHT 92
#define ROW_HEIGHT 18
#define LEGEND_STEP 120

#define LEAST_PERCENT 0.025 /* a third of a pixel */
#define LEAST_LABELLED_PERCENT 2
#define NR_SHADES 4

static const struct svg_key kinds[NR_CALL_KINDS] = {
	[CALL_HEADING] = { "heading", "command" },
	[CALL_USER] = { "user", "user code" },
	[CALL_KERNEL] = { "kernel", "kernel code" },
	[CALL_NO_CODE] = { "no-code", "unknown" },
	[CALL_IDLE] = { "idle", "idle" },
};

struct picture {
	FILE *out;
	const struct svg_look *look;
	struct spelling spelling;
};

/* A function has the same shade in every picture. */
static unsigned int shade_of(const char *name)
{
	unsigned int hash = 0;

	for (; *name; name++)
		hash = hash * 33 + (u8)*name;
	return hash / 7 % NR_SHADES;
}

static struct svg_paint paint_by_kind(const struct flame_box *box, const char *name,
				      const void *context)
{
	return (struct svg_paint){
		xformat("%s shade%u", kinds[box->kind].class, shade_of(name)),
		xformat("%s, %.2f%%", style_cost(*(const enum metric *)context, box->total).text,
			box->percent),
	};
}

/* Each frame is an svg element, since that clips its label. */
static void put_frame(const struct picture *picture, const struct flame_box *box, const char *name,
		      u32 row)
{
	struct svg_paint paint = picture->look->paint(box, name, picture->look->context);
	FILE *out = picture->out;

	fprintf(out,
		"<svg class=\"%s\" x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%d\""
		" data-start=\"%llu\" data-ns=\"%llu\"><title>%s\n%s</title>"
		"<rect width=\"100%%\" height=\"%d\"/>",
		paint.classes, box->start_percent, row * ROW_HEIGHT, box->percent, ROW_HEIGHT,
		box->start, box->total, name, paint.figures, ROW_HEIGHT - 1);
	free(paint.classes);
	free(paint.figures);
	if (box->percent >= LEAST_LABELLED_PERCENT)
		fprintf(out, "<text x=\"4\" y=\"13\">%s</text>", name);
	fputs("</svg>\n", out);
}

static void put_box(const struct flame_box *box, void *context)
{
	struct picture *picture = context;

	put_frame(picture, box, spelling_of(&picture->spelling, box->name), box->depth + 1);
}

static char *title_of(const struct selection *selection, const struct flame *flame)
{
	const struct recording *rec = selection->rec;
	auto_free char *name =
		selection->scopes.count == 1 ?
			spell_markup(recording_string(rec, selection_scope(selection, 0)->name)) :
			xformat("%s scopes", style_count(selection->scopes.count).text);
	auto_free char *event = spell_markup(recording_info(rec, "event"));
	bool counts = flame->metric == METRIC_EVENTS;

	return xformat("%s: %s %s%s%s%s%s", name,
		       style_cost(flame->metric, flame_total(flame)).text,
		       metric_infos[flame->metric].unit == METRIC_IN_NANOSECONDS ? "of " : "",
		       metric_infos[flame->metric].noun, counts && *event ? " of " : "",
		       counts ? event : "", filter_narrows(selection->filter) ? " selected" : "");
}

static void put_header(FILE *out, const struct flame *flame, const struct svg_look *look)
{
	fprintf(out, "<text id=\"title\" x=\"%d\" y=\"28\">%s</text>\n", MARGIN, look->title);
	for (int i = 0; i < (int)look->nr_keys; i++)
		fprintf(out,
			"<g class=\"%s\" transform=\"translate(%d 42)\">"
			"<rect width=\"14\" height=\"14\"/>"
			"<text class=\"legend\" x=\"19\" y=\"12\">%s</text></g>\n",
			look->keys[i].class, MARGIN + i * LEGEND_STEP, look->keys[i].legend);
	fprintf(out, "<text id=\"status\" x=\"%d\" y=\"80\">%s</text>\n", MARGIN,
		flame_total(flame)	       ? look->hint :
		flame->metric == METRIC_EVENTS ? "There are no events to show." :
						 "There is no time to show.");
}

static void put_frames(FILE *out, const struct flame *flame, const struct svg_look *look)
{
	static const char *const units[] = {
		[METRIC_IN_NANOSECONDS] = "",
		[METRIC_IN_COUNT] = " data-counts=\"\"",
		[METRIC_IN_65536THS] = " data-65536ths=\"\"",
	};
	struct picture picture = { out, look, { flame->tree.names, spell_markup, {} } };
	struct flame_box all = { .total = flame_total(flame), .percent = 100 };

	fprintf(out, "<svg id=\"frames\" x=\"%d\" y=\"%d\" width=\"%d\"%s>\n", MARGIN,
		HEADER_HEIGHT, WIDTH - 2 * MARGIN, units[metric_infos[flame->metric].unit]);
	if (all.total)
		put_frame(&picture, &all, "all", 0);
	flame_for_each_box(flame, LEAST_PERCENT, put_box, &picture);
	fputs("</svg>\n", out);
	spelling_deinit(&picture.spelling);
}

void svg_draw(FILE *out, const struct flame *flame, const struct svg_look *look)
{
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n<title>",
		WIDTH,
		HEADER_HEIGHT + (flame_height(flame, LEAST_PERCENT) + 1) * ROW_HEIGHT + MARGIN);
	fprintf(out, "%s</title>\n<style><![CDATA[\n%s]]></style>\n", look->title, asset_flame_css);
	fputs("<pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\""
	      " patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\"/>"
	      "<path d=\"M3 0v6\"/></pattern>\n"
	      "<rect id=\"paper\" width=\"100%\" height=\"100%\"/>\n",
	      out);
	put_header(out, flame, look);
	put_frames(out, flame, look);
	fprintf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", asset_flame_js);
}

void svg_write(FILE *out, struct selection *selection, enum metric metric)
{
	auto_free char *title = NULL;
	struct flame flame;

	flame_init(&flame, selection, metric);
	title = title_of(selection, &flame);
	svg_draw(out, &flame,
		 &(struct svg_look){ title,
				     metric == METRIC_EVENTS ?
					     "Width is the number of events." :
					     "Width is time. Each function lies under its caller.",
				     kinds, NR_CALL_KINDS, paint_by_kind, &metric });
	flame_deinit(&flame);
}
