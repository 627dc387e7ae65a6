// SPDX-License-Identifier: GPL-2.0-only
#include "join/scopes.h"

void joined_scopes_begin_piece(struct joined_scopes *scopes, const struct piece *piece)
{
	vec_for_each(scope, &scopes->all)
		scope->after_gap = true;
	if (piece->continues_run)
		return;
	/* Unless the run made its own scopes, it was not watching those that it lacks. */
	if (!scopes->are_split)
		map_deinit(&scopes->by_name);
	map_for_each(slot, &scopes->by_number) {
		u32 name = scopes->all.at[slot->value - 1].name;

		map_set(&scopes->by_name, name, MAX(slot->value, map_get(&scopes->by_name, name)));
	}
	map_deinit(&scopes->by_number);
	/* A process's scope is named after its id, which means nothing in another boot. */
	if (scopes->are_processes && piece->cause == BREAK_REBOOT)
		map_deinit(&scopes->by_name);
}

static u32 find_or_add(struct joined_scopes *scopes, u64 number, u32 name)
{
	u64 found = map_get(&scopes->by_number, number);

	if (found)
		return found - 1;
	found = map_get(&scopes->by_name, name);
	map_set(&scopes->by_name, name, 0);
	if (!found) {
		*vec_push(&scopes->all) = (struct joined_scope){};
		found = scopes->all.count;
	}
	map_set(&scopes->by_number, number, found);
	return found - 1;
}

/*
 * A split recording makes a scope when a thread first runs in it. So one that a run takes up late
 * was idle for the recorded time in between.
 */
static void resume(struct joined_scope *scope, u32 number, u64 time, struct writer *writer)
{
	struct idle_period idle = { scope->until - scope->open_gap_ns, time, number };
	u64 between = time - scope->until;

	if (between)
		writer_scope_time(writer, number, scope->began, time, &between, 1);
	if (idle.end > idle.start)
		writer_idle_period(writer, &idle);
	scope->until = time;
	scope->open_gap_ns = 0;
}

static void add_time(struct joined_scope *scope, u32 number, const struct scope *part,
		     const struct joiner *joiner)
{
	u64 began = scope_has_time(part) ? part->began + joiner->piece->shift :
					   joiner_piece_start(joiner);

	if (!scope->has_time)
		scope->began = scope->until = began;
	if (scope->after_gap || began > scope->until)
		resume(scope, number, MAX(began, scope->until), joiner->writer);
	scope->has_time = true;
	scope->after_gap = false;
	scope->earlier_gap_ns = scope->open_gap_ns;
	scope->open_gap_ns = part->open_gap_ns >= part->elapsed_ns ?
				     scope->open_gap_ns + part->elapsed_ns :
				     part->open_gap_ns;
	scope->until += part->elapsed_ns;
	writer_scope_time(joiner->writer, number, scope->began, scope->until, part->levels.at,
			  part->levels.count);
	writer_open_gap(joiner->writer, number, scope->open_gap_ns);
}

void joined_scopes_take(struct joined_scopes *scopes, struct joiner *joiner)
{
	const struct recording *rec = joiner->rec;
	auto_free u64 *numbers = xcalloc_array(rec->scopes.count, sizeof(u64));

	map_for_each(slot, &rec->scope_index)
		numbers[slot->value - 1] = slot->key;
	scopes->are_processes = recording_says(rec, "split", "process");
	scopes->are_split = scopes->are_processes || recording_says(rec, "split", "cgroup");
	joiner->scopes.count = 0;
	vec_for_each(part, &rec->scopes) {
		const char *text = recording_string(rec, part->name);
		u32 name = interner_add_text(&scopes->names, text);
		u32 number = find_or_add(scopes, numbers[part - rec->scopes.at], name);
		struct joined_scope *scope = &scopes->all.at[number];

		scope->name = name;
		writer_scope(joiner->writer, number, text);
		if (scope_has_time(part) || !scope->has_time)
			add_time(scope, number, part, joiner);
		*vec_push(&joiner->scopes) = number;
	}
}

void joined_scopes_deinit(struct joined_scopes *scopes)
{
	vec_deinit(&scopes->all);
	interner_deinit(&scopes->names);
	map_deinit(&scopes->by_number);
	map_deinit(&scopes->by_name);
}
