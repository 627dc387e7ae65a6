// SPDX-License-Identifier: GPL-2.0-only
#include "render/json.h"
#include "render/table.h"
#include "render/waits_table.h"

#define COMM_WIDTH (WPLAT_COMM_LEN - 1)
#define MAX_DELAY_ROWS 10

static const char *function_at(struct names *names, u32 stack)
{
	return names_text(names, key_frame_value(names, KEY_SYM, stack));
}

static void put_wait(FILE *out, struct names *names, const struct wait_row *row)
{
	bool woken = row->key.waker != WAIT_NO_NAME;

	fprintf(out, "%8s  %6.1f%%  %-9s  ", style_time(row->measure.weight.wall_ns).text,
		row->measure.latency, cause_names[row->key.cause]);
	style_put_name(out, names_text(names, row->key.comm), woken ? COMM_WIDTH + 2 : 0);
	if (woken)
		style_put_name(out, names_text(names, row->key.waker), 0);
	fputc('\n', out);
	for (u32 stack = row->key.stack; stack; stack = names->rec->stacks.at[stack].caller) {
		fprintf(out, "%21s", "");
		style_put_name(out, function_at(names, stack), 0);
		fputs(names->rec->stacks.at[stack].caller ? "\n" : "\n\n", out);
	}
}

static size_t put_waits(FILE *out, const struct waits_view *view, u32 place, size_t at)
{
	struct style style = style_for(out);

	for (size_t first = at; at < view->waits.count && view->waits.at[at].key.place == place;
	     at++) {
		if (at == first)
			fprintf(out, "\n%s%8s  Latency  Reason     %-*s  Woken by%s\n", style.bold,
				view->options->blocked ? "Blocked" : "Wall", COMM_WIDTH, "Command",
				style.plain);
		put_wait(out, &view->selection->names, &view->waits.at[at]);
	}
	return at;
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
				"\nReady, but given no CPU: %s in all, %.1f threads on average\n",
				style_time(sum.total_ns).text, sum.queued);
			fprintf(out,
				"\n%s   Delay      Times    Median       p90       p99   Longest  "
				"Command%s\n",
				style.bold, style.plain);
		}
		if (at - first == MAX_DELAY_ROWS)
			fputs("     ...  --json has the rest\n", out);
		if (at - first >= MAX_DELAY_ROWS)
			continue;
		fprintf(out, "%8s  %9s  %8s  %8s  %8s  %8s  ", style_time(row->total_ns).text,
			style_count(row->count).text, style_time(row->p50_ns).text,
			style_time(row->p90_ns).text, style_time(row->p99_ns).text,
			style_time(row->longest_ns).text);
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
		const struct scope *scope = selection_scope(view->selection, place);

		table_put_scope(out, view->selection->rec, scope, !place);
		fprintf(out, "%s elapsed, %s idle (%.1f%%)\n", style_time(scope->elapsed_ns).text,
			style_time(scope->levels.at[0]).text,
			measure_of_elapsed(scope, scope->levels.at[0]).latency);
		wait = put_waits(out, view, place, wait);
		delay = put_delays(out, view, place, delay);
	}
}

static void append_wait(json_object *rows, struct names *names, const struct wait_row *row)
{
	json_object *object = json_append_object(rows), *frames;

	json_add_text(object, "comm", names_text(names, row->key.comm));
	json_add_text(object, "reason", cause_names[row->key.cause]);
	if (row->key.waker != WAIT_NO_NAME)
		json_add_text(object, "waker", names_text(names, row->key.waker));
	json_add_number(object, "wall_ns", row->measure.weight.wall_ns);
	frames = row->key.stack ? json_add_array(object, "stack") : NULL;
	for (u32 stack = row->key.stack; stack; stack = names->rec->stacks.at[stack].caller)
		json_append_text(frames, function_at(names, stack));
}

static void append_delay(json_object *rows, const struct names *names, const struct delay_row *row)
{
	json_object *object = json_append_object(rows);

	json_add_text(object, "comm", names_text(names, row->comm));
	json_add_number(object, "count", row->count);
	json_add_number(object, "total_ns", row->total_ns);
	json_add_number(object, "p50_ns", row->p50_ns);
	json_add_number(object, "p90_ns", row->p90_ns);
	json_add_number(object, "p99_ns", row->p99_ns);
	json_add_number(object, "max_ns", row->longest_ns);
}

void waits_json_write(FILE *out, const struct waits_view *view)
{
	struct selection *selection = view->selection;
	json_object *scopes, *document = json_document(selection->rec, &scopes);
	size_t wait = 0, delay = 0;

	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *scope = json_append_scope(scopes, selection->rec,
						       selection_scope(selection, place));
		json_object *rows = json_add_array(scope, "rows");
		json_object *delays = json_add_array(scope, "run_queue");

		for (; wait < view->waits.count && view->waits.at[wait].key.place == place; wait++)
			append_wait(rows, &selection->names, &view->waits.at[wait]);
		for (; delay < view->delays.count && view->delays.at[delay].place == place; delay++)
			append_delay(delays, &selection->names, &view->delays.at[delay]);
	}
	json_write(out, document);
}
