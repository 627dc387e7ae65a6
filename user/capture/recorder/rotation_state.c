// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/rotation_state.h"

/* Nothing tells of an account's end, and one that sleeps is not reported. */
#define FILES_TO_KEEP_LOSSES 600

struct carried {
	u64 file; /* the latest that it was in */
	/* Of a scope. */
	char *name;
	u64 began;
	u64 until;
	/* Of an account. */
	struct weight lost_before;
	struct weight lost;
};

static struct carried *carried_for(struct map *map, u64 id)
{
	if (!map_get(map, id))
		map_set_pointer(map, id, xnew(struct carried));
	return map_get_pointer(map, id);
}

static void keep_since(struct map *map, u64 file)
{
	struct map kept = {};

	map_for_each(slot, map) {
		struct carried *carried = map_slot_pointer(slot);

		if (carried->file >= file) {
			map_set_pointer(&kept, slot->key, carried);
			continue;
		}
		free(carried->name);
		free(carried);
	}
	map_deinit(map);
	*map = kept;
}

void rotation_state_deinit(struct rotation_state *state)
{
	keep_since(&state->scopes, ~0ULL);
	keep_since(&state->lossy_accounts, ~0ULL);
}

void rotation_state_next_file(struct rotation_state *state)
{
	keep_since(&state->scopes, state->file);
	keep_since(&state->lossy_accounts, state->file - MIN(state->file, FILES_TO_KEEP_LOSSES));
	state->file++;
}

void rotation_state_name_scope(struct rotation_state *state, u32 scope, const char *name)
{
	struct carried *carried = carried_for(&state->scopes, scope);

	free(carried->name);
	carried->name = xformat("%s", name);
}

u64 rotation_state_take_scope(struct rotation_state *state, struct writer *writer,
			      const struct wplat_record_scope *record)
{
	struct carried *scope = carried_for(&state->scopes, record->scope);

	if (record->header.flags & WPLAT_TOTALS_FIRST) {
		scope->began = record->began;
	} else if (scope->file != state->file) {
		scope->began = scope->until;
		writer_scope(writer, record->scope, scope->name ?: "");
	}
	scope->file = state->file;
	scope->until = record->header.time;
	return scope->began;
}

u64 rotation_state_scope_start(const struct rotation_state *state, u32 scope)
{
	const struct carried *carried = map_get_pointer(&state->scopes, scope);

	if (!carried)
		return 0;
	return carried->file == state->file ? carried->began : carried->until;
}

const char *rotation_state_scope_name(const struct rotation_state *state, u32 scope)
{
	const struct carried *carried = map_get_pointer(&state->scopes, scope);

	return carried && carried->name ? carried->name : "";
}

struct weight rotation_state_take_loss(struct rotation_state *state, u64 account,
				       struct weight lost)
{
	struct carried *carried;

	if (!lost.cpu_ns)
		return lost;
	carried = carried_for(&state->lossy_accounts, account);
	if (carried->file != state->file)
		carried->lost_before = carried->lost;
	carried->file = state->file;
	carried->lost = lost;
	return (struct weight){ lost.wall_ns - carried->lost_before.wall_ns,
				lost.cpu_ns - carried->lost_before.cpu_ns };
}
