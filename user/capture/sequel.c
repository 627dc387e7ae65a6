// SPDX-License-Identifier: GPL-2.0-only
#include "capture/sequel.h"

/* Nothing tells of an account's end, and one that sleeps is not reported. */
#define FILES_TO_KEEP_LOSER 600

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

void sequel_deinit(struct sequel *sequel)
{
	keep_since(&sequel->scopes, ~0ULL);
	keep_since(&sequel->losers, ~0ULL);
}

void sequel_turn(struct sequel *sequel)
{
	keep_since(&sequel->scopes, sequel->file);
	keep_since(&sequel->losers, sequel->file - MIN(sequel->file, FILES_TO_KEEP_LOSER));
	sequel->file++;
}

void sequel_name_scope(struct sequel *sequel, u32 scope, const char *name)
{
	struct carried *carried = carried_for(&sequel->scopes, scope);

	free(carried->name);
	carried->name = xformat("%s", name);
}

u64 sequel_take_scope(struct sequel *sequel, struct writer *writer,
		      const struct wplat_record_scope *record)
{
	struct carried *scope = carried_for(&sequel->scopes, record->scope);

	if (record->header.flags & WPLAT_TOTALS_FIRST) {
		scope->began = record->began;
	} else if (scope->file != sequel->file) {
		scope->began = scope->until;
		writer_scope(writer, record->scope, scope->name ?: "");
	}
	scope->file = sequel->file;
	scope->until = record->header.time;
	return scope->began;
}

struct weight sequel_take_loss(struct sequel *sequel, u64 account, struct weight lost)
{
	struct carried *loser;

	if (!lost.cpu_ns)
		return lost;
	loser = carried_for(&sequel->losers, account);
	if (loser->file != sequel->file)
		loser->lost_before = loser->lost;
	loser->file = sequel->file;
	loser->lost = lost;
	return (struct weight){ lost.wall_ns - loser->lost_before.wall_ns,
				lost.cpu_ns - loser->lost_before.cpu_ns };
}
