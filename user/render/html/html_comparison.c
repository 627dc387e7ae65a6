// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/flame_diff.h"
#include "render/format/sentences.h"
#include "render/format/span_words.h"
#include "render/html/html_comparison.h"
#include "render/html/html_flames.h"
#include "render/html/html_runs.h"
#include "render/text/diff_json.h"
#include "render/text/diff_text.h"

#define MAX_ROWS 3000 /* of one table, in all the scopes */

/* As for --percent-limit. The first is taken under which the rows fit. */
static const double limits[] = { 0.1, 1, 10, 100 };

static const struct key_list usual_keys[] = {
	{ { KEY_COMM }, 1 },
	{ { KEY_STEP }, 1 },
	{ { KEY_SYM }, 1 },
};

static u32 place_of(const struct diff *diff, const struct diff_scope *scope, enum side side)
{
	return diff->sides[side]->place[scope->sides[side] - diff->sides[side]->rec->scopes.at] - 1;
}

static json_object *comparison_of(json_object *scopes, const struct diff *diff,
				  const struct diff_scope *scope)
{
	return json_object_object_get(
		json_object_array_get_idx(scopes, place_of(diff, scope, AFTER)), "comparison");
}

static json_object *add_delta(json_object *object, const struct delta *delta)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object *times = json_add_object(object, diff_side_names[side]);

		json_add_number(times, "elapsed_ns", delta->elapsed.sides[side]);
		json_add_number(times, "cpu_ns", delta->sides[side].cpu_ns);
		json_add_fraction(times, "parallelism", delta->parallelism[side]);
	}
	json_add_signed(object, "elapsed_change_ns", delta->elapsed.ns);
	json_add_signed(object, "idle_change_ns", delta->idle.ns);
	json_add_signed(object, "cpu_change_ns", delta->cpu_ns);
	return object;
}

static void append_sum(json_object *rows, const struct delta *delta, const char *name)
{
	json_append_text(json_add_array(add_delta(json_append_object(rows), delta), "cells"), name);
}

static void append_row(json_object *rows, const struct diff *diff, const struct diff_row *row)
{
	json_object *object = add_delta(json_append_object(rows), &row->delta);
	json_object *cells = json_add_array(object, "cells");

	for (size_t i = 0; i < diff->keys.count; i++)
		json_append_text(cells, key_infos[diff->keys.at[i]].numeric ?
						style_figure("%u", row->values[i]).text :
						interner_get(&diff->texts, row->values[i]));
	if (row->former)
		json_add_text(object, "step_before", interner_get(&diff->texts, row->former - 1));
}

static void add_table(json_object *table, const struct diff *diff, const struct diff_scope *scope)
{
	json_object *rows = json_add_array(table, "rows");
	const struct weight *idle = scope->other_idle.sides;
	struct sentence_stream trade;

	html_add_keys(table, &diff->keys, diff->percent_limit);
	vec_for_each(row, &scope->rows)
		append_row(rows, diff, row);
	if (idle[BEFORE].wall_ns || idle[AFTER].wall_ns)
		append_sum(rows, &scope->other_idle, "[idle]");
	if (scope->nr_small) {
		auto_free char *name =
			xformat("[%s smaller change%s]", style_count(scope->nr_small).text,
				scope->nr_small > 1 ? "s" : "");

		append_sum(rows, &scope->small, name);
	}
	add_delta(json_add_object(table, "total"), &scope->sum);
	diff_text_put_trade(sentence_stream_open(&trade), diff, scope);
	sentences_into_json(table, "remarks", sentence_stream_close(&trade));
}

static size_t count_rows(const struct diff *diff)
{
	size_t count = 0;

	vec_for_each(scope, &diff->scopes)
		count += scope->rows.count;
	return count;
}

static void add_tables(json_object *scopes, const struct diff *asked, const struct key_list *keys)
{
	struct diff diff;

	for (size_t i = 0;; i++) {
		diff = (struct diff){ { asked->sides[BEFORE], asked->sides[AFTER] },
				      *keys,
				      .percent_limit = limits[i] };
		diff_compute(&diff);
		if (count_rows(&diff) <= MAX_ROWS || i + 1 == ARRAY_SIZE(limits))
			break;
		diff_deinit(&diff);
	}
	vec_for_each(scope, &diff.scopes)
		add_table(json_append_object(json_object_object_get(
				  comparison_of(scopes, &diff, scope), "tables")),
			  &diff, scope);
	diff_deinit(&diff);
}

static void add_span_change(json_object *object, const struct span_change *change)
{
	json_object *rows = json_add_array(object, "rows");

	json_add_text(object, "name", change->name);
	for (enum side side = 0; side < NR_SIDES; side++)
		json_add_number(object, diff_side_names[side],
				change->sides[side] ? change->sides[side]->group->whole.count : 0);
	for (int i = 0; change->sides[BEFORE] && change->sides[AFTER] && i < NR_SPAN_PERCENTILES;
	     i++) {
		json_object *row = json_append_object(rows);

		json_add_text(row, "title", span_percentiles[i].title);
		for (enum side side = 0; side < NR_SIDES; side++)
			json_add_number(row, diff_side_names[side],
					change->sides[side]->percentiles[i]);
		json_add_signed(row, "change_ns", change->ns[i]);
		json_add_fraction(row, "percent", change->percent[i]);
		json_add_number(row, "is_thin", change->is_thin[i] && i != SPAN_MAX);
	}
}

static void add_headline(json_object *object, const struct html_comparison *comparison,
			 const struct diff_scope *scope)
{
	json_object *whole = add_delta(json_add_object(object, "whole"), &scope->whole);
	json_object *spans = json_add_array(object, "spans");

	json_add_fraction(whole, "elapsed_change_percent", scope->whole.wall_percent);
	for (enum side side = 0; side < NR_SIDES; side++)
		json_append_text(json_add_array(object, diff_side_names[side]),
				 comparison->paths[side]);
	vec_for_each(change, &scope->spans)
		add_span_change(json_append_object(spans), change);
	json_add_array(object, "tables");
	json_add_object(object, "flames");
}

/* With several scopes, stacks line up only under one name. */
static int root_of(const struct flame_diff *flames, const struct diff *diff,
		   const struct diff_scope *scope)
{
	bool several = diff->sides[AFTER]->scopes.count > 1;

	if (several != (diff->sides[BEFORE]->scopes.count > 1) ||
	    (several &&
	     strcmp(recording_string(diff->sides[BEFORE]->rec, scope->sides[BEFORE]->name),
		    recording_string(diff->sides[AFTER]->rec, scope->sides[AFTER]->name)) != 0))
		return -1;
	return flame_root_of_scope(&flames->flame, diff->sides[AFTER],
				   place_of(diff, scope, AFTER));
}

static void add_flame(struct html_page *page, json_object *scopes, const struct diff *diff,
		      enum metric metric, const char *table)
{
	struct flame_walk all = {};
	struct flame_diff flames;

	flame_diff_init(&flames, diff->sides, metric);
	vec_for_each(scope, &diff->scopes)
		html_flames_take(
			json_object_object_get(comparison_of(scopes, diff, scope), "flames"), table,
			&flames.flame, root_of(&flames, diff, scope), diff->scopes.count, &all);
	html_flames_put(page, table, &flames.flame, &all);
	for (enum side side = 0; side < NR_SIDES; side++)
		HTML_COLUMN(page, style_figure("%s.%s", table, diff_side_names[side]).text,
			    HTML_PLAIN, &all.frames, flames.times.at[it->node].ns[side]);
	HTML_COLUMN(page, style_figure("%s.grade", table).text, HTML_PLAIN, &all.frames,
		    flame_diff_shift(&flames, it->node).grade + FLAME_DIFF_GRADES);
	flame_walk_deinit(&all);
	flame_diff_deinit(&flames);
}

static void add_diff(struct html_page *page, json_object *scopes, const struct diff *diff)
{
	bool in_spans = page->selection->filter->spans.given;

	vec_for_each(scope, &diff->scopes)
		add_headline(json_add_object(json_object_array_get_idx(
						     scopes, place_of(diff, scope, AFTER)),
					     "comparison"),
			     page->request->comparison, scope);
	add_tables(scopes, diff, &diff->keys);
	for (size_t i = 0; i < ARRAY_SIZE(usual_keys); i++)
		if (diff->keys.count > 1 || *diff->keys.at != *usual_keys[i].at)
			add_tables(scopes, diff, &usual_keys[i]);
	add_flame(page, scopes, diff, in_spans ? METRIC_SPAN : METRIC_WALL, "wall_change");
	add_flame(page, scopes, diff, METRIC_CPU, "cpu_change");
}

void html_comparison_add(struct html_page *page, json_object *scopes)
{
	const struct html_comparison *comparison = page->request->comparison;

	if (comparison && comparison->diff)
		add_diff(page, scopes, comparison->diff);
	else if (comparison)
		html_runs_add(page, scopes, comparison->gate, comparison->paths[AFTER]);
}
