// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/off_cpu.h"
#include "render/format/json.h"
#include "render/text/columns.h"
#include "render/text/waits_table.h"

#define COMM_WIDTH (WPLAT_COMM_LEN - 1)
#define MAX_COLUMN_WIDTH 40
#define MAX_DELAY_ROWS 10

static const char *function_at(struct names *names, u32 stack)
{
	return names_text(names, key_frame_value(names, KEY_SYM, stack));
}

static char *cell_text(const struct waits_view *view, const struct wait_row *row, size_t column)
{
	const struct names *names = &view->selection->names;
	u32 value = row->values[column];

	if (key_infos[view->options->keys.at[column]].with_comm)
		return xformat("%u:%s", value, names_text(names, row->key.comm));
	return xformat("%s", names_text(names, value));
}

/* The last column is not padded. */
static void measure_columns(const struct waits_view *view, size_t first, size_t end, size_t *widths)
{
	const struct key_list *keys = &view->options->keys;

	for (size_t column = 0; column + 1 < keys->count; column++) {
		widths[column] = strlen(key_infos[keys->at[column]].title);
		for (size_t at = first; at < end; at++) {
			auto_free char *text = cell_text(view, &view->waits.at[at], column);
			size_t needed = style_name_width(text);

			widths[column] = MAX(widths[column], MIN(needed, MAX_COLUMN_WIDTH));
		}
	}
}

/* Unless it is wall time, the metric that the rows go by gets a column. */
static void put_titles(FILE *out, const struct wait_options *options, const size_t *widths)
{
	struct style style = style_for(out);

	fprintf(out, "\n%s%8s  Latency", style.bold, options->blocked ? "Blocked" : "Wall");
	if (options->order.metric != METRIC_WALL)
		fprintf(out, "  %9s", metric_infos[options->order.metric].title);
	if (!options->keys.count)
		fprintf(out, "  Reason     %-*s  Woken by", COMM_WIDTH, "Command");
	for (size_t column = 0; column < options->keys.count; column++)
		fprintf(out, "  %-*s", (int)widths[column],
			key_infos[options->keys.at[column]].title);
	fprintf(out, "%s\n", style.plain);
}

static void put_default_cells(FILE *out, const struct names *names, const struct wait_row *row)
{
	bool woken = row->key.waker != NO_WAKER;

	fprintf(out, "  %-9s  ", cause_names[row->key.cause]);
	style_put_name(out, names_text(names, row->key.comm), woken ? COMM_WIDTH + 2 : 0);
	if (woken)
		style_put_name(out, names_text(names, row->key.waker), 0);
}

static void put_wait(FILE *out, const struct waits_view *view, const struct wait_row *row,
		     const size_t *widths)
{
	enum metric extra = view->options->order.metric;
	struct names *names = &view->selection->names;

	fprintf(out, "%8s  %6.1f%%", style_time(row->measure.cost.wall_ns).text,
		row->measure.latency);
	if (extra != METRIC_WALL)
		fprintf(out, "  %9s", style_cost(extra, row->measure.cost.of[extra]).text);
	if (!view->options->keys.count)
		put_default_cells(out, names, row);
	for (size_t column = 0; column < view->options->keys.count; column++) {
		auto_free char *text = cell_text(view, row, column);

		fputs("  ", out);
		style_put_name(out, text, widths[column]);
	}
	fputc('\n', out);
	for (u32 stack = row->key.stack; stack; stack = names->rec->stacks.at[stack].caller) {
		fprintf(out, "%21s", "");
		style_put_name(out, function_at(names, stack), 0);
		fputs(names->rec->stacks.at[stack].caller ? "\n" : "\n\n", out);
	}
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
			if (!recording_says(view->selection->rec, "engine", "module"))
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
		if (filter_narrows(view->selection->filter) &&
		    (wait == view->waits.count || view->waits.at[wait].key.place != place))
			fputs("\nThe filter keeps none of its waits.\n", out);
		wait = put_waits(out, view, place, wait);
		delay = put_delays(out, view, place, delay);
	}
}

static void add_default_keys(json_object *object, const struct names *names,
			     const struct wait_row *row)
{
	json_add_text(object, "comm", names_text(names, row->key.comm));
	json_add_text(object, "reason", cause_names[row->key.cause]);
	if (row->key.waker != NO_WAKER)
		json_add_text(object, "waker", names_text(names, row->key.waker));
}

static void add_keys(json_object *object, const struct waits_view *view, const struct wait_row *row)
{
	const struct key_list *keys = &view->options->keys;

	for (size_t i = 0; i < keys->count; i++) {
		const struct key_info *key = &key_infos[keys->at[i]];

		if (key->numeric)
			json_add_number(object, key->name, row->values[i]);
		else if (keys->at[i] != KEY_WAKER || row->key.waker != NO_WAKER)
			json_add_text(object, key->name,
				      names_text(&view->selection->names, row->values[i]));
	}
	json_add_number(object, "count", row->measure.cost.of[METRIC_WAITS]);
	json_add_number(object, "max_ns", row->measure.cost.of[METRIC_LONGEST]);
}

static void append_wait(json_object *rows, const struct waits_view *view,
			const struct wait_row *row)
{
	json_object *object = json_append_object(rows), *frames;
	struct names *names = &view->selection->names;

	if (view->options->keys.count)
		add_keys(object, view, row);
	else
		add_default_keys(object, names, row);
	json_add_number(object, "wall_ns", row->measure.cost.wall_ns);
	frames = row->key.stack ? json_add_array(object, "stack") : NULL;
	for (u32 stack = row->key.stack; stack; stack = names->rec->stacks.at[stack].caller)
		json_append_text(frames, function_at(names, stack));
}

static void append_delay(json_object *rows, const struct names *names, const struct delay_row *row)
{
	json_object *object = json_append_object(rows);

	json_add_text(object, "comm", names_text(names, row->comm));
	json_add_number(object, "count", row->measure.cost.of[METRIC_WAITS]);
	json_add_number(object, "total_ns", row->measure.cost.wall_ns);
	json_add_number(object, "p50_ns", row->p50_ns);
	json_add_number(object, "p90_ns", row->p90_ns);
	json_add_number(object, "p99_ns", row->p99_ns);
	json_add_number(object, "max_ns", row->measure.cost.of[METRIC_LONGEST]);
}

void waits_json_write(FILE *out, const struct waits_view *view)
{
	struct selection *selection = view->selection;
	json_object *scopes, *document = json_document(selection->rec, &scopes);
	size_t wait = 0, delay = 0;

	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *scope = json_append_scope(scopes, selection, place);
		json_object *rows = json_add_array(scope, "rows");
		json_object *delays = json_add_array(scope, "run_queue");

		json_object_object_add(scope, "run_queue_complete",
				       json_object_new_boolean(off_cpu_has_every_delay(selection)));
		for (; wait < view->waits.count && view->waits.at[wait].key.place == place; wait++)
			append_wait(rows, view, &view->waits.at[wait]);
		for (; delay < view->delays.count && view->delays.at[delay].place == place; delay++)
			append_delay(delays, &selection->names, &view->delays.at[delay]);
	}
	json_write(out, document);
}
