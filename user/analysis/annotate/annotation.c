// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/annotation.h"

#define LINES_AROUND 2
#define INSTRUCTIONS_AROUND 4

struct builder {
	struct annotation *annotation;
	double percent_limit;
	bool full;
	struct map places; /* from a file and a line to an index + 1 */
};

static void add_row(struct annotation *annotation, const struct table *stacks, u32 row)
{
	struct costs costs = table_costs(stacks, row);
	size_t low;
	u64 address;

	if (!sampled_function_holds(annotation->function, stacks, row, &address))
		return;
	low = vec_count_leading(each, &annotation->listing->instructions, each->address <= address);
	costs_add(&annotation->instructions[low - !!low].cost, &costs);
}

static void portion_add(struct portion *sum, const struct portion *more)
{
	costs_add(&sum->cost, &more->cost);
}

static void measure(const struct builder *builder, struct portion *portion)
{
	const struct costs *whole = &builder->annotation->function->measure.cost,
			   *part = &portion->cost;

	portion->wall_percent = 100 * ratio(part->wall_ns, whole->wall_ns);
	portion->cpu_percent =
		100 * ratio(part->cpu_ns + part->events, whole->cpu_ns + whole->events);
	portion->hot = !costs_are_zero(part) &&
		       MAX(portion->wall_percent, portion->cpu_percent) >= builder->percent_limit;
}

static struct portion *line_at(struct builder *builder, u32 file, u32 line)
{
	struct annotation *annotation = builder->annotation;
	u64 key = (u64)file << 32 | line;

	if (!map_get(&builder->places, key)) {
		*vec_push(&annotation->lines) = (struct annotated_line){ file, line, {} };
		map_set(&builder->places, key, annotation->lines.count);
	}
	return &annotation->lines.at[map_get(&builder->places, key) - 1].portion;
}

static void settle_instructions(struct builder *builder)
{
	struct annotation *annotation = builder->annotation;
	size_t count = annotation->listing->instructions.count;

	for (size_t i = 0; i < count; i++) {
		const struct instruction *instruction = &annotation->listing->instructions.at[i];
		struct portion *portion = &annotation->instructions[i];

		measure(builder, portion);
		portion_add(instruction->file ?
				    line_at(builder, instruction->file, instruction->line) :
				    &annotation->other_lines,
			    portion);
		if (!portion->hot && !builder->full)
			continue;
		for (size_t near = i - MIN(i, INSTRUCTIONS_AROUND);
		     near < MIN(i + INSTRUCTIONS_AROUND + 1, count); near++)
			annotation->instructions[near].shown = true;
	}
	for (size_t i = 0; i < count; i++)
		if (!annotation->instructions[i].shown)
			portion_add(&annotation->other_instructions, &annotation->instructions[i]);
	measure(builder, &annotation->other_instructions);
}

static void show_around(struct builder *builder, u32 file, u32 line)
{
	const struct source_file *source = &builder->annotation->listing->files.at[file - 1];

	for (u64 near = line - MIN(line, LINES_AROUND); near <= (u64)line + LINES_AROUND; near++)
		if (near == line || source_file_line(source, near))
			line_at(builder, file, near)->shown = true;
}

static int compare_lines(const void *left, const void *right)
{
	const struct annotated_line *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static void settle_lines(struct builder *builder)
{
	struct annotation *annotation = builder->annotation;

	for (size_t i = 0, with_code = annotation->lines.count; i < with_code; i++) {
		struct annotated_line *line = &annotation->lines.at[i];

		measure(builder, &line->portion);
		if (line->portion.hot || builder->full)
			show_around(builder, line->file, line->line);
	}
	vec_sort(&annotation->lines, compare_lines);
	vec_for_each(line, &annotation->lines) {
		if (!line->portion.shown)
			portion_add(&annotation->other_lines, &line->portion);
		if (costs_compare(&line->portion.cost, annotation->hottest ?
							       &annotation->hottest->portion.cost :
							       &(struct costs){}) > 0)
			annotation->hottest = line;
	}
	measure(builder, &annotation->other_lines);
}

void annotation_init(struct annotation *annotation, struct selection *selection,
		     const struct table *stacks, const struct sampled_function *function,
		     const struct listing *listing, double percent_limit, bool full)
{
	struct builder builder = { annotation, percent_limit, full, {} };

	*annotation = (struct annotation){
		.selection = selection,
		.function = function,
		.listing = listing,
		.instructions = xcalloc_array(listing->instructions.count, sizeof(struct portion)),
	};
	for (u32 row = 0; row < stacks->rows.count; row++)
		add_row(annotation, stacks, row);
	settle_instructions(&builder);
	settle_lines(&builder);
	map_deinit(&builder.places);
}

void annotation_deinit(struct annotation *annotation)
{
	free(annotation->instructions);
	vec_deinit(&annotation->lines);
}
