// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/html/html_flames.h"

#define MAX_FRAMES 30000 /* of all the scopes, for one weight */
#define LEAST_FRAMES 20

void html_flames_take(json_object *object, const char *table, const struct flame *flame, int root,
		      size_t nr_scopes, struct flame_walk *all)
{
	struct flame_walk walk;

	if (root < 0 || !*call_tree_cost(&flame->tree, root))
		return;
	flame_walk_init(&walk, flame, root, MAX(MAX_FRAMES / nr_scopes, LEAST_FRAMES));
	object = json_add_object(object, table);
	json_add_number(object, "first", all->frames.count);
	json_add_number(object, "count", walk.frames.count);
	json_add_number(object, "nr_left_out", walk.nr_left_out);
	json_add_number(object, "widest_left_out_ns", walk.widest_left_out);
	vec_for_each(frame, &walk.frames)
		*vec_push(&all->frames) = *frame;
	flame_walk_deinit(&walk);
}

void html_flames_put(struct html_page *page, const char *table, const struct flame *flame,
		     const struct flame_walk *all)
{
	const struct call_node *nodes = flame->tree.nodes.at;

	HTML_COLUMN(page, style_figure("%s.name", table).text, HTML_PLAIN, &all->frames,
		    nodes[it->node].name);
	HTML_COLUMN(page, style_figure("%s.kind", table).text, HTML_PLAIN, &all->frames,
		    nodes[it->node].kind);
	HTML_COLUMN(page, style_figure("%s.back", table).text, HTML_PLAIN, &all->frames, it->back);
	HTML_COLUMN(page, style_figure("%s.self", table).text, HTML_PLAIN, &all->frames, it->self);
}

void html_flames_add(struct html_page *page, json_object *scopes)
{
	struct selection *selection = page->selection;
	bool in_spans = selection->filter->spans.given;
	const char *table = in_spans ? "span_flame" : "sleep_flame";
	struct flame_walk all = {};
	struct flame flame;

	if (!metric_is_recorded(METRIC_OFF_CPU, selection->rec))
		return;
	flame_init(&flame, selection, in_spans ? METRIC_SPAN : METRIC_OFF_CPU);
	for (u32 place = 0; place < selection->scopes.count; place++)
		html_flames_take(json_object_array_get_idx(scopes, place), table, &flame,
				 flame_root_of_scope(&flame, selection, place),
				 selection->scopes.count, &all);
	html_flames_put(page, table, &flame, &all);
	flame_walk_deinit(&all);
	flame_deinit(&flame);
}
