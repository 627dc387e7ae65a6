// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/json.h"
#include "render/text/columns.h"
#include "render/text/file_table.h"

static bool has_idle_time(const struct file_scope *scope)
{
	vec_for_each(row, &scope->rows)
		if (row->measure.cost.idle_ns)
			return true;
	return false;
}

static void put_row(FILE *out, const struct names *names, const struct file_row *row,
		    bool with_idle)
{
	const struct costs *cost = &row->measure.cost;

	fprintf(out, "%8s", style_time(cost->wall_ns).text);
	if (with_idle)
		fprintf(out, "  %8s", cost->idle_ns ? style_time(cost->idle_ns).text : "");
	fprintf(out, "  %6.1f%%  %8s  %11.1f  %7s  %7s  ", row->measure.latency,
		style_time(cost->cpu_ns).text, row->measure.parallelism,
		style_count(row->nr_steps).text, style_count(row->nr_readers).text);
	style_put_name(out, names_text(names, row->name), 0);
	fputc('\n', out);
}

static void put_rows(FILE *out, const struct names *names, const struct file_scope *scope)
{
	struct style style = style_for(out);
	bool with_idle = has_idle_time(scope);

	fputs("what a change to each file would rebuild: the rows overlap, and do not add up\n",
	      out);
	fprintf(out, "\n%s    Wall%s  Latency       CPU  Parallelism    Steps  Readers  File%s\n",
		style.bold, with_idle ? "      Idle" : "", style.plain);
	vec_for_each(row, &scope->rows)
		put_row(out, names, row, with_idle);
}

void file_text_write(FILE *out, const struct file_costs *costs)
{
	const struct selection *selection = costs->selection;

	if (!selection->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct file_scope *scope = &costs->scopes[place];

		columns_put_headline(out, selection, place, !place);
		if (scope->rows.count)
			put_rows(out, &selection->names, scope);
		else
			fputs("\nThere is no file to show.\n", out);
		if (scope->nr_hidden)
			fprintf(out, "\n%s system file%s left out: --system-files shows all.\n",
				style_count(scope->nr_hidden).text,
				scope->nr_hidden > 1 ? "s are" : " is");
	}
}

static void add_row(json_object *object, const struct names *names, const struct file_row *row)
{
	json_add_text(object, "file", names_text(names, row->name));
	json_add_costs(object, names->rec, &row->measure.cost, METRICS_OF_TIME);
	json_add_number(object, "idle_ns", row->measure.cost.idle_ns);
	json_add_number(object, "steps", row->nr_steps);
	json_add_number(object, "readers", row->nr_readers);
	json_object_object_add(object, "system", json_object_new_boolean(row->system));
}

void file_json_write(FILE *out, const struct file_costs *costs)
{
	const struct selection *selection = costs->selection;
	json_object *scopes, *document = json_document(selection->rec, &scopes);

	json_add_text(document, "files", recording_info(selection->rec, "files"));
	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *rows =
			json_add_array(json_append_scope(scopes, selection, place), "rows");

		vec_for_each(row, &costs->scopes[place].rows)
			add_row(json_append_object(rows), &selection->names, row);
	}
	json_write(out, document);
}
