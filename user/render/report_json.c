// SPDX-License-Identifier: GPL-2.0-only
#include "render/json.h"
#include "render/report_json.h"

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
		json_add_number(node, "wall_ns", branches[i].measure.weight.wall_ns);
		json_add_number(node, "cpu_ns", branches[i].measure.weight.cpu_ns);
	}
}

static void append_row(json_object *rows, const struct profile *profile,
		       const struct scope_profile *scope, const struct row *row)
{
	const struct key_list *keys = &profile->options->keys;
	json_object *object = json_append_object(rows);

	for (size_t i = 0; i < keys->count; i++) {
		const struct key_info *key = &key_infos[keys->at[i]];

		if (key->numeric)
			json_add_number(object, key->name,
					profile_number(profile, keys->at[i], row->values[i]));
		else
			json_add_text(object, key->name,
				      names_text(&profile->selection->names, row->values[i]));
	}
	json_add_number(object, "wall_ns", row->self.weight.wall_ns);
	json_add_number(object, "cpu_ns", row->self.weight.cpu_ns);
	json_add_number(object, "samples", row->nr_samples);
	if (row->runs.count)
		json_add_runs(object, &row->runs);
	if (profile->options->children) {
		json_add_number(object, "children_wall_ns", row->total.weight.wall_ns);
		json_add_number(object, "children_cpu_ns", row->total.weight.cpu_ns);
	}
	if (row->nr_branches)
		add_tree(object, profile, scope->branches.at + row->first_branch, row->nr_branches);
}

static void add_estimate(json_object *scope, const struct estimate *estimate)
{
	json_object *object = json_add_object(scope, "what_if");

	json_add_number(object, "estimated_elapsed_ns", estimate->elapsed_ns);
	json_add_number(object, "cautious_elapsed_ns", estimate->cautious_ns);
	json_add_number(object, "affected_wall_ns", estimate->affected_ns);
	json_add_number(object, "alone_wall_ns", estimate->alone_ns);
}

void report_json_write(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	const struct recording *rec = profile->selection->rec;
	json_object *scopes, *document = json_document(rec, &scopes);

	vec_for_each(scope, &profile->scopes) {
		json_object *object = json_append_scope(scopes, rec, scope->scope);
		json_object *rows = json_add_array(object, "rows");

		vec_for_each(row, &scope->rows)
			append_row(rows, profile, scope, row);
		if (report->estimates)
			add_estimate(object, &report->estimates[scope - profile->scopes.at]);
	}
	json_write(out, document);
}
