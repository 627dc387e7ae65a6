// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/facts.h"
#include "render/format/json.h"
#include "render/format/span_words.h"
#include "render/text/diff_json.h"

const char *const diff_side_names[NR_SIDES] = { "before", "after" };

static void add_count_change(json_object *object, const struct delta *delta)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		json_add_number(json_add_object(object, diff_side_names[side]), "events",
				delta->sides[side].cpu_ns);
	json_add_signed(object, "events_change", delta->cpu_ns);
}

/* @duration may be NULL. */
static void add_delta(json_object *object, const struct diff *diff, const struct delta *delta,
		      const struct time_change *duration)
{
	if (diff->counts_events) {
		add_count_change(object, delta);
		return;
	}
	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object *times = json_add_object(object, diff_side_names[side]);

		json_add_number(times, "wall_ns", delta->sides[side].wall_ns);
		json_add_number(times, "cpu_ns", delta->sides[side].cpu_ns);
		if (diff->charges_idle)
			json_add_number(times, "idle_ns", delta->idle.sides[side]);
		if (duration)
			json_add_number(times, "duration_ns", duration->sides[side]);
	}
	json_add_signed(object, "wall_change_ns", delta->wall_ns);
	json_add_signed(object, "cpu_change_ns", delta->cpu_ns);
	if (diff->charges_idle)
		json_add_signed(object, "idle_change_ns", delta->idle.ns);
	if (duration)
		json_add_signed(object, "duration_change_ns", duration->ns);
}

static void add_row(json_object *object, const struct diff *diff, const struct diff_row *row)
{
	for (size_t i = 0; i < diff->keys.count; i++) {
		const struct key_info *key = &key_infos[diff->keys.at[i]];

		if (key->numeric)
			json_add_number(object, key->name, row->values[i]);
		else
			json_add_text(object, key->name,
				      interner_get(&diff->texts, row->values[i]));
	}
	if (row->former)
		json_add_text(object, "step_before", interner_get(&diff->texts, row->former - 1));
	add_delta(object, diff, &row->delta,
		  key_list_has(&diff->keys, KEY_STEP) ? &row->duration : NULL);
}

static void add_span_change(json_object *object, const struct span_change *change)
{
	json_object *differences;

	json_add_text(object, "name", change->name);
	for (enum side side = 0; side < NR_SIDES; side++)
		if (change->sides[side])
			span_summary_add_json(json_add_object(object, diff_side_names[side]),
					      change->sides[side]);
	if (!change->sides[BEFORE] || !change->sides[AFTER])
		return;
	differences = json_add_object(object, "change");
	for (int i = 0; i < NR_SPAN_PERCENTILES; i++)
		json_add_signed(differences, span_percentiles[i].field, change->ns[i]);
}

static void add_scope(json_object *object, const struct diff *diff, const struct diff_scope *scope)
{
	json_object *rows, *spans;

	json_add_text(object, "name",
		      recording_string(diff->sides[AFTER]->rec, scope->sides[AFTER]->name));
	for (enum side side = 0; side < NR_SIDES; side++)
		json_object_object_add(
			object, diff_side_names[side],
			json_scope(diff->sides[side],
				   diff->sides[side]->place[scope->sides[side] -
							    diff->sides[side]->rec->scopes.at] -
					   1));
	json_add_signed(object, "elapsed_change_ns", scope->whole.wall_ns);
	json_add_fraction(object, "elapsed_change_percent", scope->whole.wall_percent);
	json_add_signed(object, diff->counts_events ? "events_change" : "cpu_change_ns",
			scope->whole.cpu_ns);
	json_add_signed(object, "idle_change_ns", scope->idle.wall_ns);
	json_add_signed(object, "runnable_change_ns", scope->crowded.wall_ns);
	rows = json_add_array(object, "rows");
	vec_for_each(row, &scope->rows)
		add_row(json_append_object(rows), diff, row);
	if (scope->nr_small)
		add_delta(json_add_object(object, "omitted"), diff, &scope->small, NULL);
	spans = scope->spans.count ? json_add_array(object, "spans") : NULL;
	vec_for_each(change, &scope->spans)
		add_span_change(json_append_object(spans), change);
}

static void add_differences(json_object *array, const struct diff *diff)
{
	for (const struct fact *fact = facts; fact->key; fact++) {
		json_object *object;

		if (!fact_skews(fact, diff->sides[BEFORE]->rec, diff->sides[AFTER]->rec))
			continue;
		object = json_append_object(array);
		json_add_text(object, "key", fact->key);
		for (enum side side = 0; side < NR_SIDES; side++)
			json_add_text(object, diff_side_names[side],
				      recording_info(diff->sides[side]->rec, fact->key));
	}
}

json_object *diff_json_create(const struct diff *diff)
{
	json_object *document = json_blank_document(), *scopes;

	for (enum side side = 0; side < NR_SIDES; side++)
		json_object_object_add(document, diff_side_names[side],
				       json_outline(diff->sides[side]->rec));
	add_differences(json_add_array(document, "differences"), diff);
	scopes = json_add_array(document, "scopes");
	vec_for_each(scope, &diff->scopes)
		add_scope(json_append_object(scopes), diff, scope);
	return document;
}

void diff_json_write(FILE *out, const struct diff *diff)
{
	json_write(out, diff_json_create(diff));
}
