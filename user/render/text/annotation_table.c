// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/json.h"
#include "render/text/annotation_table.h"
#include "render/text/columns.h"
#include "util/file.h"

#define TITLES "    Wall   Share       CPU   Share  Samples"
#define EVENT_TITLES "                    Events   Share  Samples"
#define TITLES_WIDTH ((int)sizeof(TITLES) - 1)
#define PLACE_WIDTH 8
#define INSTRUCTION_WIDTH 44
#define TAB_WIDTH 4

static const struct source_file *file_of(const struct annotation *annotation, u32 file)
{
	return &annotation->listing->files.at[file - 1];
}

static const char *titles_of(const struct annotation *annotation)
{
	return annotation->selection->counts_events ? EVENT_TITLES : TITLES;
}

static void put_portion(FILE *out, const struct portion *portion)
{
	if (costs_are_zero(&portion->cost)) {
		fprintf(out, "%*s", TITLES_WIDTH, "");
		return;
	}
	if (portion->cost.wall_ns)
		fprintf(out, "%8s  %5.1f%%", style_time(portion->cost.wall_ns).text,
			portion->wall_percent);
	else
		fprintf(out, "%16s", "");
	fprintf(out, "  %8s  %5.1f%%  %7s",
		(portion->cost.events ? style_count(portion->cost.events) :
					style_time(portion->cost.cpu_ns))
			.text,
		portion->cpu_percent, style_count(portion->cost.nr_samples).text);
}

static void put_gap(FILE *out)
{
	fprintf(out, "%*s  %*s\n", TITLES_WIDTH, "", PLACE_WIDTH, "...");
}

static void put_other(FILE *out, const struct portion *other)
{
	if (costs_are_zero(&other->cost))
		return;
	put_portion(out, other);
	fprintf(out, "  %*s  [elsewhere in the function]\n", PLACE_WIDTH, "");
}

static void put_place(FILE *out, const struct annotation *annotation, u32 file, u32 line)
{
	style_put_name(out, path_basename(file_of(annotation, file)->path), 0);
	fprintf(out, ":%u", line);
}

static void put_source(FILE *out, const char *text)
{
	byte_vec spaced = {};

	for (; *text; text++) {
		*vec_push(&spaced) = *text == '\t' ? ' ' : *text;
		while (*text == '\t' && spaced.count % TAB_WIDTH)
			*vec_push(&spaced) = ' ';
	}
	*vec_push(&spaced) = 0;
	style_put_name(out, (const char *)spaced.at, 0);
	vec_deinit(&spaced);
}

static void put_lines(FILE *out, const struct annotation *annotation)
{
	const struct annotated_line *before = NULL;
	struct style style = style_for(out);

	vec_for_each(line, &annotation->lines) {
		const struct source_file *file = file_of(annotation, line->file);
		const char *text = source_file_line(file, line->line) ?: "";

		if (!line->portion.shown)
			continue;
		if (!before || before->file != line->file) {
			fprintf(out, "\n%s%s  %*s  ", style.bold, titles_of(annotation),
				PLACE_WIDTH, "Line");
			style_put_name(out, file->path, 0);
			fprintf(out, "%s\n", style.plain);
		} else if (before->line + 1 != line->line && file->text) {
			put_gap(out);
		}
		fputs(line->portion.hot ? "" : style.dim, out);
		put_portion(out, &line->portion);
		fprintf(out, "  %*u%s", PLACE_WIDTH, line->line, *text ? "  " : "");
		put_source(out, text);
		fprintf(out, "%s\n", style.plain);
		before = line;
	}
	if (before)
		put_other(out, &annotation->other_lines);
}

static void put_instructions(FILE *out, const struct annotation *annotation)
{
	struct style style = style_for(out);
	bool started = false;

	fprintf(out, "\n%s%s  %*s  Instruction%s\n", style.bold, titles_of(annotation), PLACE_WIDTH,
		"Address", style.plain);
	for (size_t i = 0; i < annotation->listing->instructions.count; i++) {
		const struct instruction *instruction = &annotation->listing->instructions.at[i];
		const struct portion *portion = &annotation->instructions[i];

		if (!portion->shown)
			continue;
		if (started && !portion[-1].shown)
			put_gap(out);
		started = true;
		fputs(portion->hot ? "" : style.dim, out);
		put_portion(out, portion);
		fprintf(out, "  %*llx  ", PLACE_WIDTH, instruction->address);
		style_put_name(out, instruction->text, instruction->file ? INSTRUCTION_WIDTH : 0);
		if (instruction->file) {
			fputs("  ", out);
			put_place(out, annotation, instruction->file, instruction->line);
		}
		fprintf(out, "%s\n", style.plain);
	}
	put_other(out, &annotation->other_instructions);
}

static void put_headline(FILE *out, const struct annotation *annotation)
{
	const struct recording *rec = annotation->selection->rec;
	const struct sampled_function *function = annotation->function;
	const struct measure *measure = &function->measure;
	enum metric metric = metric_of_overhead(rec);
	struct style style = style_for(out);

	fputs(style.bold, out);
	style_put_name(out, names_text(&annotation->selection->names, function->name), 0);
	fprintf(out, "%s in ", style.plain);
	style_put_name(out, recording_string(rec, sampled_function_dso(function, rec)->path), 0);
	fputc('\n', out);
	if (rec->weights != WEIGHTS_CPU)
		fprintf(out, "%s wall (%.1f%% of the elapsed time), ",
			style_time(measure->cost.wall_ns).text, measure->latency);
	fprintf(out, "%s %s (%.1f%%), %s samples\n",
		style_cost(metric, measure->cost.of[metric]).text,
		metric == METRIC_CPU ? "CPU" : "events", measure->overhead,
		style_count(measure->cost.nr_samples).text);
	columns_explain_event(out, rec);
	if (!annotation->hottest)
		return;
	fputs("hottest line: ", out);
	put_place(out, annotation, annotation->hottest->file, annotation->hottest->line);
	fputc('\n', out);
}

void annotation_text_write(FILE *out, const struct annotation *annotation)
{
	put_headline(out, annotation);
	put_lines(out, annotation);
	if (!annotation->listing->of_script)
		put_instructions(out, annotation);
}

static void add_code(json_object *object, const struct annotation *annotation, u32 file, u32 line,
		     const char *text, const struct portion *portion)
{
	if (file) {
		json_add_text(object, "file", file_of(annotation, file)->path);
		json_add_number(object, "line", line);
	}
	if (text)
		json_add_text(object, "text", text);
	json_add_costs(object, annotation->selection->rec, &portion->cost, metrics_of_reports());
}

void annotation_json_write(FILE *out, const struct annotation *annotation)
{
	const struct recording *rec = annotation->selection->rec;
	const struct sampled_function *function = annotation->function;
	json_object *document = json_outline(rec), *array;

	json_add_text(document, "scope",
		      recording_string(
			      rec, selection_scope(annotation->selection, function->place)->name));
	json_add_text(document, "sym", names_text(&annotation->selection->names, function->name));
	json_add_text(document, "path",
		      recording_string(rec, sampled_function_dso(function, rec)->path));
	json_add_text(document, "build_id",
		      recording_string(rec, sampled_function_dso(function, rec)->build_id));
	json_add_costs(document, rec, &function->measure.cost, metrics_of_reports());
	array = json_add_array(document, "lines");
	vec_for_each(line, &annotation->lines)
		add_code(json_append_object(array), annotation, line->file, line->line,
			 source_file_line(file_of(annotation, line->file), line->line),
			 &line->portion);
	array = json_add_array(document, "instructions");
	for (size_t i = 0;
	     !annotation->listing->of_script && i < annotation->listing->instructions.count; i++) {
		const struct instruction *instruction = &annotation->listing->instructions.at[i];
		json_object *object = json_append_object(array);

		json_add_number(object, "address", instruction->address);
		add_code(object, annotation, instruction->file, instruction->line,
			 instruction->text, &annotation->instructions[i]);
	}
	json_write(out, document);
}
