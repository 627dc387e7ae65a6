// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/step_links.h"
#include "analysis/waits/segments.h"
#include "render/format/advice.h"
#include "render/html/html_path.h"
#include "render/text/path_table.h"

/* In percent of the elapsed time. The second leaves at most 10,000 segments. */
#define FINE_LIMIT 0.01

/* What follows a step's name in the terminal. */
static u32 reason_of(struct html_page *page, const struct segment *segment)
{
	auto_free char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	path_put_reason(out, &page->selection->names, segment);
	fclose(out);
	return html_name(page, text + strspn(text, ", "));
}

static void add_states(json_object *object, const struct segment *segment)
{
	for (int state = 0; state < NR_PATH_STATES; state++)
		json_add_number(object, path_state_names[state], segment->ns[state]);
}

static void add_segments(struct html_page *page, u32 place, json_object *lists, double limit)
{
	json_object *list = json_append_object(lists), *rows = json_add_array(list, "rows");
	u64 began = page->timelines.at[place].start;
	struct segments segments;

	segments_init(&segments, page->request->paths, place, limit);
	json_add_fraction(list, "limit", limit);
	add_states(json_add_object(list, "whole"), &segments.whole);
	add_states(json_add_object(list, "rest"), &segments.rest);
	vec_for_each(segment, &segments.shown) {
		json_object *row = json_append_object(rows);
		u32 bar = segment->account ?
				  timelines_bar_of(&page->timelines, place, segment->account) :
				  0;

		json_add_number(row, "name", segment->step);
		json_add_number(row, "reason", reason_of(page, segment));
		json_add_signed(row, "bar", (s64)bar - 1);
		json_add_number(row, "start", segment->start - began);
		add_states(row, segment);
	}
	segments_deinit(&segments);
}

static void put_links(struct html_page *page, u32 place, const path_part_vec *parts)
{
	struct step_links links;

	step_links_init(&links, &page->timelines, place,
			page->predictors ? &page->predictors[place] : NULL, parts);
	HTML_COLUMN(page, "links.bar", HTML_DELTA, &links.all, it->bar);
	HTML_COLUMN(page, "links.on", HTML_DELTA, &links.all, it->on);
	HTML_COLUMN(page, "links.reason", HTML_PLAIN, &links.all,
		    html_name(page, step_link_name(it)));
	HTML_COLUMN(page, "links.file", HTML_PLAIN, &links.all,
		    names_string(&page->selection->names, it->file));
	HTML_COLUMN(page, "links.time", HTML_DELTA, &links.all,
		    it->time - MIN(it->time, page->timelines.at[place].start));
	HTML_COLUMN(page, "bars.path", HTML_PLAIN, &links.path_ns, *it);
	step_links_deinit(&links);
}

void html_path_add(struct html_page *page, u32 place, json_object *scope)
{
	const struct paths *paths = page->request->paths;
	json_object *lists = json_add_array(scope, "paths");
	bool has_path = paths && paths->scopes.count;

	put_links(page, place, has_path ? &paths->scopes.at[place] : &(path_part_vec){});
	if (!has_path)
		return;
	add_segments(page, place, lists, DEFAULT_SEGMENT_LIMIT);
	if (page->selection->scopes.count <= MAX_GRAPHS)
		add_segments(page, place, lists, FINE_LIMIT);
}
