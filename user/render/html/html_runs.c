// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/sentences.h"
#include "render/html/html_runs.h"
#include "render/text/diff_json.h"
#include "render/text/gate_json.h"
#include "render/text/gate_words.h"

#define MAX_ROWS 3000 /* of all the scopes */

void html_add_keys(json_object *table, const struct key_list *keys, double percent_limit)
{
	json_object *list = json_add_array(table, "keys");

	for (size_t i = 0; i < keys->count; i++) {
		json_object *key = json_append_object(list);

		json_add_text(key, "name", key_infos[keys->at[i]].name);
		json_add_text(key, "title", key_infos[keys->at[i]].title);
	}
	json_add_fraction(table, "percent_limit", percent_limit);
}

static void add_words(json_object *object, json_object *table, const struct gate *gate,
		      const struct gate_scope *scope)
{
	struct sentence_stream stream;
	struct gate_printer printer = { sentence_stream_open(&stream), gate, style_put_whole_name,
					"" };

	gate_put_change(&printer, scope);
	fputs(", from ", printer.out);
	gate_put_counts(&printer, scope);
	if (gate->limit.text) {
		fprintf(printer.out, "\n%s: ", gate_outcome_title(scope->outcome));
		gate_put_outcome(&printer, scope);
	}
	sentences_into_json(object, "headline", sentence_stream_close(&stream));
	printer.out = sentence_stream_open(&stream);
	gate_put_notes(&printer, scope);
	sentences_into_json(table, "remarks", sentence_stream_close(&stream));
}

/* @result is the scope in the gate's own JSON, whose rows it takes. */
static void add_rows(json_object *table, json_object *result, const struct gate *gate,
		     const struct gate_scope *scope)
{
	json_object *rows = json_add_array(table, "rows"), *omitted;
	size_t kept = MIN(scope->rows.count, howmany(MAX_ROWS, gate->scopes.count));

	for (size_t at = 0; at < kept; at++) {
		json_object *row =
			json_object_array_get_idx(json_object_object_get(result, "rows"), at);
		json_object *cells = json_add_array(row, "cells");
		const struct series *series = scope->rows.at[at].series;

		for (size_t i = 0; i < (series->kind == SERIES_IDLE ? 1 : gate->set->keys.count);
		     i++) {
			auto_free char *text = gate_cell_text(gate->set, series, i);

			json_append_text(cells, text);
		}
		json_add_text(row, "verdict_text", gate_verdict_text(&scope->rows.at[at]).text);
		json_object_array_add(rows, json_object_get(row));
	}
	json_add_number(table, "nr_left_out", scope->rows.count - kept);
	if (!json_object_object_get_ex(result, "omitted", &omitted))
		return;
	json_append_text(json_add_array(omitted, "cells"), gate_omitted_text(scope).text);
	json_object_array_add(rows, json_object_get(omitted));
}

static void add_scope(json_object *object, json_object *document, const struct gate *gate,
		      const struct gate_scope *scope)
{
	json_object *table = json_append_object(json_add_array(object, "tables"));
	json_object *result = json_object_array_get_idx(json_object_object_get(document, "scopes"),
							scope - gate->scopes.at);

	html_add_keys(table, &gate->set->keys, gate->percent_limit);
	add_rows(table, result, gate, scope);
	add_words(object, table, gate, scope);
	json_object_object_del(result, "rows");
	json_object_object_add(object, "whole", json_object_get(result));
	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object *runs = json_object_object_get(document, diff_side_names[side]);

		json_object_object_add(object, diff_side_names[side],
				       json_object_get(json_object_object_get(runs, "recordings")));
	}
}

/* The gate names a scope as the last run that has it does. -1 if the page's run lacks it. */
static int place_of(const struct selection *selection, const struct gate *gate, const char *name)
{
	if (!gate->set->has_several_scopes)
		return selection->scopes.count ? 0 : -1;
	for (u32 place = 0; place < selection->scopes.count; place++)
		if (!strcmp(recording_string(selection->rec,
					     selection_scope(selection, place)->name),
			    name))
			return (int)place;
	return -1;
}

void html_runs_add(struct html_page *page, json_object *scopes, const struct gate *gate,
		   const char *shown)
{
	json_object *document = gate_json_create(gate);
	size_t nr_absent = 0;

	vec_for_each(scope, &gate->scopes)
		nr_absent += place_of(page->selection, gate, scope->name) < 0;
	vec_for_each(scope, &gate->scopes) {
		int place = place_of(page->selection, gate, scope->name);
		json_object *object;

		if (place < 0)
			continue;
		object = json_add_object(json_object_array_get_idx(scopes, place), "comparison");
		json_add_text(object, "shown", shown);
		json_add_number(object, "nr_absent_scopes", nr_absent);
		add_scope(object, document, gate, scope);
	}
	json_object_put(document);
}
