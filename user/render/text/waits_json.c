// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/off_cpu.h"
#include "render/format/json.h"
#include "render/text/waits_table.h"

static void add_stack(json_object *object, struct names *names, u32 stack)
{
	json_object *frames = stack ? json_add_array(object, "stack") : NULL;

	for (; stack; stack = names->rec->stacks.at[stack].caller)
		json_append_text(frames, names_text(names, key_frame_value(names, KEY_SYM, stack)));
}

static void add_keys(json_object *object, const struct waits_view *view, const struct wait_row *row)
{
	const struct key_list *keys = &view->options->keys;

	for (size_t i = 0; i < keys->count; i++) {
		const struct key_info *key = &key_infos[keys->at[i]];
		const char *text =
			key->numeric ? "" : names_text(&view->selection->names, row->values[i]);

		if (key->numeric)
			json_add_number(object, key->name, row->values[i]);
		else if (keys->at[i] == KEY_BLAMED) /* only the page has it */
			json_add_text(object, "blamed", text);
		else if (keys->at[i] != KEY_WAKER || row->key.waker != NO_WAKER)
			json_add_text(object, key->name, text);
		if (keys->at[i] == KEY_OBJECT && *text)
			json_add_text(object, "object_kind", object_kind_names[row->kind]);
	}
}

static void append_holder_stack(json_object *array, struct names *names,
				const struct holder_stack *stack)
{
	json_object *object = json_append_object(array);

	json_add_text(object, "comm", names_text(names, stack->comm));
	json_add_text(object, "state", activity_state_names[stack->state]);
	if (stack->through)
		json_add_text(object, "through", wait_object_name(names->rec, stack->through));
	if (stack->state == ACTIVITY_BLOCKED) {
		json_add_text(object, "syscall", names_text(names, stack->syscall));
		json_add_text(object, "object", wait_object_name(names->rec, stack->object));
	}
	json_add_number(object, "wall_ns", stack->ns);
	add_stack(object, names, stack->stack);
}

void waits_json_append_row(json_object *rows, const struct waits_view *view,
			   const struct wait_row *row)
{
	json_object *object = json_append_object(rows), *stacks;
	struct names *names = &view->selection->names;

	add_keys(object, view, row);
	if (view->options->longest)
		json_add_number(object, "start_ns",
				row->start -
					selection_scope(view->selection, row->key.place)->began);
	json_add_number(object, "wall_ns", row->measure.cost.wall_ns);
	json_add_number(object, "count", row->measure.cost.of[METRIC_WAITS]);
	json_add_number(object, "p50_ns", row->p50_ns);
	json_add_number(object, "p99_ns", row->p99_ns);
	json_add_number(object, "max_ns", row->measure.cost.of[METRIC_LONGEST]);
	if (row->nr_began_before)
		json_add_number(object, "began_before", row->nr_began_before);
	if (row->nr_unfinished)
		json_add_number(object, "unfinished", row->nr_unfinished);
	add_stack(object, names, row->key.stack);
	stacks = row->holder_stacks.count ? json_add_array(object, "holder_stacks") : NULL;
	vec_for_each(stack, &row->holder_stacks)
		append_holder_stack(stacks, names, stack);
}

void waits_json_append_delay(json_object *rows, const struct names *names,
			     const struct delay_row *row)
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
			waits_json_append_row(rows, view, &view->waits.at[wait]);
		for (; delay < view->delays.count && view->delays.at[delay].place == place; delay++)
			waits_json_append_delay(delays, &selection->names, &view->delays.at[delay]);
	}
	json_write(out, document);
}
