// SPDX-License-Identifier: GPL-2.0-only
#include "render/family_table.h"
#include "render/json.h"
#include "render/table.h"

#define MAX_INDENT 40 /* levels */

static void put_relative(FILE *out, const struct names *names, const struct relative *relative)
{
	bool wall = names->rec->weights != WEIGHTS_CPU;

	table_put_measure(out, names->rec, &relative->total);
	fprintf(out, "  %8s",
		style_time(wall ? relative->self.weight.wall_ns : relative->self.weight.cpu_ns)
			.text);
	table_put_runs(out, &relative->run);
	fprintf(out, "  %*s", 2 * (int)MIN(relative->level, MAX_INDENT), "");
	style_put_name(out, names_text(names, relative->command), 0);
	fputc('\n', out);
}

void family_text_write(FILE *out, const struct selection *selection, const relative_vec *relatives)
{
	struct style style = style_for(out);
	size_t at = 0;

	if (!selection->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		table_put_headline(out, selection->rec, selection_scope(selection, place), !place);
		fprintf(out, "\n%s%s      Self" TABLE_RUNS_TITLES "  Process%s\n", style.bold,
			selection->rec->weights == WEIGHTS_CPU ? TABLE_CPU_TITLES :
								 TABLE_MEASURE_TITLES,
			style.plain);
		for (; at < relatives->count && relatives->at[at].place == place; at++)
			put_relative(out, &selection->names, &relatives->at[at]);
	}
}

static void append_relative(json_object *rows, const struct names *names,
			    const struct relative *relative)
{
	json_object *object = json_append_object(rows);

	json_add_number(object, "pid", relative->pid);
	json_add_number(object, "parent_pid", relative->parent_pid);
	json_add_number(object, "level", relative->level);
	json_add_text(object, "comm", names_text(names, relative->comm));
	json_add_text(object, "step", names_text(names, relative->step));
	json_add_text(object, "command", names_text(names, relative->command));
	json_add_number(object, "wall_ns", relative->self.weight.wall_ns);
	json_add_number(object, "cpu_ns", relative->self.weight.cpu_ns);
	json_add_number(object, "children_wall_ns", relative->total.weight.wall_ns);
	json_add_number(object, "children_cpu_ns", relative->total.weight.cpu_ns);
	json_add_runs(object, &relative->run);
}

void family_json_write(FILE *out, const struct selection *selection, const relative_vec *relatives)
{
	json_object *scopes, *document = json_document(selection->rec, &scopes);
	size_t at = 0;

	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *rows =
			json_add_array(json_append_scope(scopes, selection->rec,
							 selection_scope(selection, place)),
				       "rows");

		for (; at < relatives->count && relatives->at[at].place == place; at++)
			append_relative(rows, &selection->names, &relatives->at[at]);
	}
	json_write(out, document);
}
