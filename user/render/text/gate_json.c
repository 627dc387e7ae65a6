// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/stat/spread.h"
#include "render/text/diff_json.h"
#include "render/text/gate_json.h"

static const char *const outcome_names[] = { "pass", "doubtful", "fail" };

static void add_end(json_object *object, const char *key, const struct contrast *contrast,
		    double ns)
{
	if (contrast->freedom)
		json_add_signed(object, key, spread_round_signed(ns));
	else
		json_add_null(object, key);
}

static void add_more_runs(json_object *object, struct more_runs more)
{
	json_object *sides;

	if (!more.sides[BEFORE] && !more.sides[AFTER]) {
		json_add_null(object, "more_runs");
		return;
	}
	sides = json_add_object(object, "more_runs");
	for (enum side side = 0; side < NR_SIDES; side++)
		json_add_number(sides, diff_side_names[side], more.sides[side]);
}

static void add_change(json_object *object, const struct gate_change *change)
{
	const struct contrast *elapsed = &change->elapsed, *cpu = &change->cpu;

	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object *means = json_add_object(object, diff_side_names[side]);

		json_add_number(means, "runs", elapsed->counts[side]);
		json_add_number(means, "elapsed_ns", spread_round(elapsed->means[side]));
		json_add_number(means, "cpu_ns", spread_round(cpu->means[side]));
	}
	json_add_signed(object, "elapsed_change_ns", spread_round_signed(elapsed->change));
	json_add_fraction(object, "elapsed_change_percent", elapsed->percent);
	add_end(object, "low_ns", elapsed, elapsed->low);
	add_end(object, "high_ns", elapsed, elapsed->high);
	json_add_signed(object, "cpu_change_ns", spread_round_signed(cpu->change));
	add_end(object, "cpu_low_ns", cpu, cpu->low);
	add_end(object, "cpu_high_ns", cpu, cpu->high);
	json_add_text(object, "verdict", change_verdict_names[change->verdict]);
	if (change->verdict == CHANGE_DOUBTFUL)
		add_more_runs(object, change->more);
}

static void add_row(json_object *object, const struct run_set *set, const struct gate_change *row)
{
	const struct series *series = row->series;

	for (size_t column = 0; column < set->keys.count; column++) {
		const struct key_info *key = &key_infos[set->keys.at[column]];
		u32 value = run_set_value(set, series, column);

		if (key->numeric)
			json_add_number(object, key->name, value);
		else
			json_add_text(object, key->name,
				      series->kind == SERIES_IDLE ?
					      "[idle]" :
					      interner_get(&set->texts, value));
	}
	if (series->former)
		json_add_text(object, "step_before", interner_get(&set->texts, series->former - 1));
	add_change(object, row);
	json_object_object_add(object, "adjusted", json_object_new_boolean(row->elapsed.adjusted));
}

static void add_omitted(json_object *object, const struct gate_scope *scope)
{
	json_add_number(object, "rows", scope->nr_omitted);
	for (enum side side = 0; side < NR_SIDES; side++)
		json_add_number(json_add_object(object, diff_side_names[side]), "elapsed_ns",
				spread_round(scope->omitted.means[side]));
	json_add_signed(object, "elapsed_change_ns", spread_round_signed(scope->omitted.change));
}

static void add_scope(json_object *object, const struct gate *gate, const struct gate_scope *scope)
{
	json_object *list;

	json_add_text(object, "name", scope->name);
	add_change(object, &scope->whole);
	json_add_fraction(object, "confidence_percent", 100 - 200 * scope->whole.elapsed.tail);
	json_add_signed(object, "runnable_change_ns", spread_round_signed(scope->crowded_ns));
	if (gate->limit.text) {
		json_object *result = json_add_object(object, "gate");

		json_add_text(result, "outcome", outcome_names[scope->outcome]);
		if (scope->outcome == GATE_DOUBTFUL)
			add_more_runs(result, scope->more);
	}
	list = json_add_array(object, "outliers");
	vec_for_each(outlier, &scope->outliers)
		json_append_text(list, gate->set->runs.at[outlier->run].path);
	list = json_add_array(object, "rows");
	vec_for_each(row, &scope->rows)
		add_row(json_append_object(list), gate->set, row);
	if (scope->nr_omitted)
		add_omitted(json_add_object(object, "omitted"), scope);
}

json_object *gate_json_create(const struct gate *gate)
{
	json_object *document = json_blank_document(), *list;
	const struct run_set *set = gate->set;

	for (enum side side = 0; side < NR_SIDES; side++) {
		list = json_add_array(json_add_object(document, diff_side_names[side]),
				      "recordings");
		vec_for_each(run, &set->runs)
			if (run->side == side)
				json_append_text(list, run->path);
	}
	if (gate->limit.text)
		json_add_text(document, "outcome", outcome_names[gate->outcome]);
	list = json_add_array(document, "differences");
	vec_for_each(difference, &set->differences) {
		json_object *object = json_append_object(list);

		json_add_text(object, "key", difference->fact->key);
		for (enum side side = 0; side < NR_SIDES; side++)
			json_add_text(object, diff_side_names[side],
				      interner_get(&set->texts, difference->values[side]));
		json_add_text(object, "recording", set->runs.at[difference->run].path);
	}
	list = json_add_array(document, "scopes");
	vec_for_each(scope, &gate->scopes)
		add_scope(json_append_object(list), gate, scope);
	return document;
}
