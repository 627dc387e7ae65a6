// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/off_cpu.h"
#include "render/text/columns.h"
#include "render/text/waits_table.h"

#define MAX_COLUMN_WIDTH 40
#define MAX_DELAY_ROWS 10
#define MAX_HOLDER_STACKS 3
#define STACK_INDENT 21

static char *cell_text(const struct waits_view *view, const struct wait_row *row, size_t column)
{
	const struct names *names = &view->selection->names;
	u32 value = row->values[column];

	if (key_infos[view->options->keys.at[column]].with_comm)
		return xformat("%u:%s", value, names_text(names, row->key.comm));
	return xformat("%s", names_text(names, value));
}

static void measure_columns(const struct waits_view *view, size_t first, size_t end, size_t *widths)
{
	const struct key_list *keys = &view->options->keys;

	for (size_t column = 0; column < keys->count; column++) {
		widths[column] = strlen(key_infos[keys->at[column]].title);
		for (size_t at = first; at < end; at++) {
			auto_free char *text = cell_text(view, &view->waits.at[at], column);
			size_t needed = style_name_width(text);

			widths[column] = MAX(widths[column], MIN(needed, MAX_COLUMN_WIDTH));
		}
	}
}

static void put_titles(FILE *out, const struct wait_options *options, const size_t *widths)
{
	struct style style = style_for(out);

	fprintf(out, "\n%s%8s  Latency", style.bold,
		options->source == SOURCE_BLOCKED  ? "Blocked" :
		options->source == SOURCE_RUNNABLE ? "Delay" :
						     "Wall");
	fputs(options->longest ? "      Start" : "    Times   Median      p99  Longest", out);
	for (size_t column = 0; column < options->keys.count; column++)
		fprintf(out, "  %-*s", column + 1 < options->keys.count ? (int)widths[column] : 0,
			key_infos[options->keys.at[column]].title);
	fprintf(out, "%s\n", style.plain);
}

static void put_figures(FILE *out, const struct waits_view *view, const struct wait_row *row)
{
	u64 start = row->start - selection_scope(view->selection, row->key.place)->began;
	const u64 *costs = row->measure.cost.of;

	fprintf(out, "%8s  %6.1f%%", style_time(costs[METRIC_WALL]).text, row->measure.latency);
	if (view->options->longest)
		fprintf(out, "  %9s", style_exact_offset(start, NS_PER_MS).text);
	else if (costs[METRIC_WAITS])
		fprintf(out, "  %7s  %7s  %7s  %7s", style_count(costs[METRIC_WAITS]).text,
			style_time(row->p50_ns).text, style_time(row->p99_ns).text,
			style_time(costs[METRIC_LONGEST]).text);
	else
		fprintf(out, "%36s", "");
}

/* Padding is held back until something follows it. */
static void put_cells(FILE *out, const struct waits_view *view, const struct wait_row *row,
		      const size_t *widths)
{
	size_t padding = 0;
	bool blank = true;

	for (size_t column = 0; column < view->options->keys.count; column++) {
		auto_free char *text = cell_text(view, row, column);
		size_t width = style_name_width(text);

		padding += 2;
		if (*text) {
			fprintf(out, "%*s", (int)padding, "");
			style_put_name(out, text, 0);
			padding = 0;
			blank = false;
		}
		padding += widths[column] - MIN(width, widths[column]);
	}
	if (blank)
		fputs("  [none]", out);
	else if (row->nr_began_before || row->nr_unfinished)
		fprintf(out, "%*s", (int)padding, "");
}

static void put_mark(FILE *out, const struct wait_row *row, u64 count, const char *words)
{
	struct style style = style_for(out);

	if (count && count < row->measure.cost.of[METRIC_WAITS])
		fprintf(out, "  %s(%s %s)%s", style.dim, style_count(count).text, words,
			style.plain);
	else if (count)
		fprintf(out, "  %s(%s)%s", style.dim, words, style.plain);
}

static void put_stack(FILE *out, struct names *names, u32 stack, int indent)
{
	for (; stack; stack = names->rec->stacks.at[stack].caller) {
		fprintf(out, "%*s", indent, "");
		style_put_name(out, names_text(names, key_frame_value(names, KEY_SYM, stack)), 0);
		fputc('\n', out);
	}
}

static void put_after(FILE *out, const char *words, const char *name)
{
	if (!*name)
		return;
	fputs(words, out);
	style_put_name(out, name, 0);
}

static void put_holder_stack(FILE *out, struct names *names, const struct holder_stack *stack)
{
	static const char *const states[NR_ACTIVITY_STATES] = {
		[ACTIVITY_UNKNOWN] = " was not being recorded",
		[ACTIVITY_RUNNING] = " was running",
		[ACTIVITY_RUNNABLE] = " was ready, and had no CPU",
		[ACTIVITY_BLOCKED] = " was asleep",
	};

	fprintf(out, "%*s  meanwhile", STACK_INDENT - 2, style_time(stack->ns).text);
	put_after(out, " the holder waited on ", wait_object_name(names->rec, stack->through));
	put_after(out, stack->through ? ", and " : " ", names_text(names, stack->comm));
	fputs(states[stack->state], out);
	put_after(out, " in ", names_text(names, stack->syscall));
	put_after(out, " on ", wait_object_name(names->rec, stack->object));
	fputs(stack->state == ACTIVITY_RUNNING && !stack->stack ? ", between samples\n" : "\n",
	      out);
	put_stack(out, names, stack->stack, STACK_INDENT + 2);
}

static void put_wait(FILE *out, const struct waits_view *view, const struct wait_row *row,
		     const size_t *widths)
{
	struct names *names = &view->selection->names;

	put_figures(out, view, row);
	put_cells(out, view, row, widths);
	put_mark(out, row, row->nr_began_before, "began before");
	put_mark(out, row, row->nr_unfinished, "unfinished");
	fputc('\n', out);
	put_stack(out, names, row->key.stack, STACK_INDENT);
	for (size_t i = 0; i < MIN(row->holder_stacks.count, MAX_HOLDER_STACKS); i++)
		if (row->holder_stacks.at[i].ns >= row->measure.cost.wall_ns / 100 || !i)
			put_holder_stack(out, names, &row->holder_stacks.at[i]);
	if (row->key.stack || row->holder_stacks.count)
		fputc('\n', out);
}

static size_t put_waits(FILE *out, const struct waits_view *view, u32 place, size_t first)
{
	size_t widths[MAX_KEYS] = {}, end = first;

	while (end < view->waits.count && view->waits.at[end].key.place == place)
		end++;
	measure_columns(view, first, end, widths);
	if (end > first)
		put_titles(out, view->options, widths);
	for (size_t at = first; at < end; at++)
		put_wait(out, view, &view->waits.at[at], widths);
	return end;
}

static size_t put_delays(FILE *out, const struct waits_view *view, u32 place, size_t at)
{
	struct style style = style_for(out);

	for (size_t first = at; at < view->delays.count && view->delays.at[at].place == place;
	     at++) {
		const struct delay_row *row = &view->delays.at[at];

		if (at == first) {
			struct delay_row sum = delays_of_scope(&view->delays, row);

			fprintf(out,
				"\nReady, but given no CPU: %s%s in all, %.1f threads on average\n",
				off_cpu_has_every_delay(view->selection) ? "" : "at least ",
				style_time(sum.measure.cost.wall_ns).text, sum.queued);
			if (!recording_sees_wakeups(view->selection->rec))
				fputs("The wait for a CPU after a wake-up cannot be told apart from "
				      "sleep here, and is left out.\n",
				      out);
			fprintf(out,
				"\n%s   Delay      Times    Median       p90       p99   Longest  "
				"Command%s\n",
				style.bold, style.plain);
		}
		if (at - first == MAX_DELAY_ROWS)
			fputs("     ...  --json has the rest\n", out);
		if (at - first >= MAX_DELAY_ROWS)
			continue;
		fprintf(out, "%8s  %9s  %8s  %8s  %8s  %8s  ",
			style_time(row->measure.cost.wall_ns).text,
			style_count(row->measure.cost.of[METRIC_WAITS]).text,
			style_time(row->p50_ns).text, style_time(row->p90_ns).text,
			style_time(row->p99_ns).text,
			style_time(row->measure.cost.of[METRIC_LONGEST]).text);
		style_put_name(out, names_text(&view->selection->names, row->comm), 0);
		fputc('\n', out);
	}
	return at;
}

void waits_text_write(FILE *out, const struct waits_view *view)
{
	size_t wait = 0, delay = 0;

	if (!view->selection->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < view->selection->scopes.count; place++) {
		const struct stretch *stretch = &view->selection->stretches[place];

		columns_put_scope(out, view->selection, place, !place);
		fprintf(out, ", %s idle (%.1f%%)\n", style_time(stretch->idle_ns).text,
			measure_of_elapsed(stretch, stretch->idle_ns).latency);
		columns_put_spans(out, view->selection, place);
		if ((filter_narrows(view->selection->filter) || view->options->only_locks) &&
		    (wait == view->waits.count || view->waits.at[wait].key.place != place))
			fputs("\nThe filter keeps none of its waits.\n", out);
		wait = put_waits(out, view, place, wait);
		if (view->options->source != SOURCE_RUNNABLE && !view->options->longest)
			delay = put_delays(out, view, place, delay);
	}
}
