// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/json.h"
#include "render/text/columns.h"
#include "render/text/process_tree_table.h"

#define MAX_INDENT 40 /* levels */

static bool knows_memory(const process_row_vec *processes)
{
	vec_for_each(process, processes)
		if (process->run.max_rss_bytes)
			return true;
	return false;
}

static void put_process(FILE *out, const struct names *names, const struct process_row *process,
			bool with_memory)
{
	const struct runs *run = &process->run;
	enum metric metric = metric_default(names->rec);

	columns_put_measure(out, names->rec, &process->total);
	fprintf(out, "  %8s", style_cost(metric, process->self.cost.of[metric]).text);
	fprintf(out, "  %8s  %8s  %7s", style_offset(run->start_ns).text,
		style_time(run->duration_ns).text, columns_status(run->status).text);
	if (with_memory)
		fprintf(out, "  %9s",
			run->max_rss_bytes ? style_bytes(run->max_rss_bytes).text : "");
	fprintf(out, "  %*s", 2 * (int)MIN(process->level, MAX_INDENT), "");
	style_put_name(out, names_text(names, process->command), 0);
	fputc('\n', out);
}

void process_tree_text_write(FILE *out, const struct selection *selection,
			     const process_row_vec *processes)
{
	struct style style = style_for(out);
	bool with_memory = knows_memory(processes);
	size_t at = 0;

	if (!selection->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		columns_put_headline(out, selection, place, !place);
		fprintf(out, "\n%s%s      Self     Start  Duration     Exit%s  Process%s\n",
			style.bold, columns_measure_titles(selection->rec),
			with_memory ? "   Peak RSS" : "", style.plain);
		for (; at < processes->count && processes->at[at].place == place; at++)
			put_process(out, &selection->names, &processes->at[at], with_memory);
		if (selection->stretches[place].unplaced.wall_ns &&
		    !filter_has_names(selection->filter) && !selection->filter->parallelism.count)
			fprintf(out, "%8s  [unplaced]\n",
				style_time(selection->stretches[place].unplaced.wall_ns).text);
	}
}

static void append_process(json_object *rows, const struct names *names,
			   const struct process_row *process)
{
	json_object *object = json_append_object(rows);

	json_add_number(object, "pid", process->pid);
	json_add_number(object, "parent_pid", process->parent_pid);
	json_add_number(object, "level", process->level);
	json_add_text(object, "comm", names_text(names, process->comm));
	json_add_text(object, "step", names_text(names, process->step));
	json_add_text(object, "command", names_text(names, process->command));
	json_add_costs(object, names->rec, &process->self.cost, METRICS_OF_TIME);
	json_add_number(object, "children_wall_ns", process->total.cost.wall_ns);
	json_add_number(object, "children_cpu_ns", process->total.cost.cpu_ns);
	if (recording_counts_events(names->rec))
		json_add_number(object, "children_events", process->total.cost.events);
	json_add_runs(object, &process->run);
}

void process_tree_json_write(FILE *out, const struct selection *selection,
			     const process_row_vec *processes)
{
	json_object *scopes, *document = json_document(selection->rec, &scopes);
	size_t at = 0;

	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *rows =
			json_add_array(json_append_scope(scopes, selection, place), "rows");

		for (; at < processes->count && processes->at[at].place == place; at++)
			append_process(rows, &selection->names, &processes->at[at]);
	}
	json_write(out, document);
}
