// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/advice.h"
#include "render/format/bottleneck_advice.h"
#include "render/format/caveats.h"
#include "render/text/counter_columns.h"
#include "render/text/report_json.h"

/* Flat, each before its parts, since JSON readers limit nesting. */
static void add_tree(json_object *object, const struct profile *profile,
		     const struct branch *branches, u32 count)
{
	json_object *tree = json_add_array(
		object, profile->options->graph == GRAPH_CALLERS ? "callers" : "callees");

	for (u32 i = 0; i < count; i++) {
		json_object *node = json_append_object(tree);

		json_add_text(node, "sym",
			      names_text(&profile->selection->names, branches[i].name));
		json_add_number(node, "level", branches[i].level);
		json_add_costs(node, profile->selection->rec, &branches[i].measure.cost,
			       METRICS_OF_TIME);
	}
}

void report_json_fill_row(json_object *object, const struct profile *profile,
			  const struct scope_profile *scope, const struct row *row)
{
	const struct key_list *keys = &profile->options->keys;

	for (size_t i = 0; i < keys->count; i++) {
		const struct key_info *key = &key_infos[keys->at[i]];

		if (key->numeric)
			json_add_number(object, key->name,
					profile_number(profile, keys->at[i], row->values[i]));
		else
			json_add_text(object, key->name,
				      names_text(&profile->selection->names, row->values[i]));
	}
	json_add_costs(object, profile->selection->rec, &row->self.cost, metrics_of_reports());
	if (metric_is_recorded(METRIC_SERIAL, profile->selection->rec))
		json_add_fraction(object, "events_over_parallelism",
				  metric_serial_count(row->self.cost.of[METRIC_SERIAL]));
	counter_columns_add_json(object, profile, "", &row->self.cost);
	if (profile->charges_idle)
		json_add_number(object, "idle_ns", row->self.cost.idle_ns);
	if (row->runs.count)
		json_add_runs(object, &row->runs);
	if (profile->options->children) {
		json_add_number(object, "children_wall_ns", row_total(row)->cost.wall_ns);
		json_add_number(object, "children_cpu_ns", row_total(row)->cost.cpu_ns);
		if (profile->selection->counts_events)
			json_add_number(object, "children_events", row_total(row)->cost.events);
		counter_columns_add_json(object, profile, "children_", &row_total(row)->cost);
	}
	if (row->nr_branches)
		add_tree(object, profile, scope->branches.at + row->first_branch, row->nr_branches);
}

static void add_estimate(json_object *scope, const struct estimate *estimate,
			 const struct predictor *predictor)
{
	json_object *object = json_add_object(scope, "what_if");

	json_add_number(object, "estimated_elapsed_ns", estimate->prediction.elapsed_ns);
	json_add_number(object, "cautious_elapsed_ns", estimate->prediction.worst_ns);
	json_add_number(object, "affected_wall_ns", estimate->affected_ns);
	json_add_number(object, "alone_wall_ns", estimate->alone_ns);
	json_add_number(object, "low_ns", estimate->prediction.low_ns);
	json_add_number(object, "high_ns", estimate->prediction.high_ns);
	caveats_add_json(object, predictor);
}

static void append_finding(json_object *array, const struct names *names,
			   const struct finding *finding)
{
	auto_free char *text = advice_for_finding(names, finding);
	json_object *object = json_append_object(array), *steps;

	json_add_text(object, "kind", finding_kind_name(finding));
	json_add_text(object, "text", text);
	json_add_number(object, "wall_ns", finding->saving_ns);
	json_add_number(object, "least_wall_ns", finding->least_saving_ns);
	steps = json_add_array(object, "steps");
	for (u32 i = 0; i < finding->nr_steps; i++)
		json_append_text(steps, names_text(names, finding->steps[i]));
	if (finding->cpus)
		json_add_number(object, "cpus", finding->cpus);
	if (finding->jobs)
		json_add_number(object, "jobs", finding->jobs);
	if (finding->kind == FINDING_BOTTLENECK)
		bottleneck_add_json(object, names, &finding->bottleneck);
}

json_object *report_json_add_findings(json_object *scope, const struct names *names,
				      const struct findings *findings)
{
	json_object *list = json_add_array(scope, "findings");

	for (size_t i = 0; findings && i < findings->count; i++)
		append_finding(list, names, &findings->at[i]);
	return list;
}

static void add_advice(json_object *scope, const struct report *report, u32 place)
{
	report_json_add_findings(scope, &report->profile->selection->names,
				 report->findings ? &report->findings[place] : NULL);
	if (report->estimates)
		add_estimate(scope, &report->estimates[place],
			     report->predictors ? &report->predictors[place] : NULL);
}

void report_json_write(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	const struct recording *rec = profile->selection->rec;
	json_object *scopes, *document = json_document(rec, &scopes);

	vec_for_each(scope, &profile->scopes) {
		json_object *object =
			json_append_scope(scopes, profile->selection, scope - profile->scopes.at);
		json_object *rows = json_add_array(object, "rows");

		vec_for_each(row, &scope->rows)
			report_json_fill_row(json_append_object(rows), profile, scope, row);
		add_advice(object, report, scope - profile->scopes.at);
	}
	json_write(out, document);
}
