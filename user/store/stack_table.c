// SPDX-License-Identifier: GPL-2.0-only
#include "store/stack_table.h"
#include "util/map.h"

#define FIRST_CAPACITY 256
/* A table of this size mostly stays in the cache. */
#define CACHED_CAPACITY (1 << 17)

static inline u64 hash_after(u64 hash, u32 frame)
{
	return map_mix(hash ^ frame);
}

/* gcc drops a call to a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch(const struct stack_table *table,
							   u64 hash, const u32 *frames,
							   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		hash = hash_after(hash, frames[i]);
		__builtin_prefetch(&table->slots[hash & (table->capacity - 1)]);
	}
}

size_t stack_table_find(struct stack_table *table, const u32 *outermost_first, size_t count,
			struct stack_path *path)
{
	size_t mask = table->capacity - 1, depth = 0, shared = MIN(count, table->nr_latest);
	const struct stack_slot *slots = table->slots;
	struct stack_path at = {};

	while (depth < shared && outermost_first[depth] == table->latest_frames[depth])
		depth++;
	if (depth)
		at = table->latest[depth - 1];
	if (table->capacity > CACHED_CAPACITY)
		prefetch(table, at.hash, outermost_first + depth, count - depth);
	for (count = slots ? count : 0; depth < count; depth++) {
		u32 frame = outermost_first[depth];
		u64 hash = hash_after(at.hash, frame);
		size_t index = hash & mask;

		while ((slots[index].frame != frame || slots[index].caller != at.id) &&
		       slots[index].id)
			index = (index + 1) & mask;
		if (!slots[index].id)
			break;
		at = (struct stack_path){ slots[index].id, hash };
		if (depth < STACK_TABLE_LATEST) {
			table->latest_frames[depth] = frame;
			table->latest[depth] = at;
		}
	}
	table->nr_latest = MIN(depth, STACK_TABLE_LATEST);
	*path = at;
	return depth;
}

static inline void place(struct stack_table *table, struct stack_slot slot)
{
	size_t mask = table->capacity - 1, index = slot.hash & mask;

	while (table->slots[index].id)
		index = (index + 1) & mask;
	table->slots[index] = slot;
}

static void grow(struct stack_table *table)
{
	struct stack_table old = *table;

	table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	table->slots = xcalloc_table(table->capacity, sizeof(*table->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].id)
			place(table, old.slots[i]);
	free(old.slots);
}

void stack_table_add(struct stack_table *table, struct stack_path *path, u32 frame, u32 id)
{
	u64 hash = hash_after(path->hash, frame);

	if (table->count * 4 >= table->capacity * 3)
		grow(table);
	place(table, (struct stack_slot){ id, hash, path->id, frame });
	table->count++;
	*path = (struct stack_path){ id, hash };
}

void stack_table_clear(struct stack_table *table)
{
	if (table->count)
		memset(table->slots, 0, table->capacity * sizeof(*table->slots));
	table->count = table->nr_latest = 0;
}

void stack_table_deinit(struct stack_table *table)
{
	free(table->slots);
	*table = (struct stack_table){};
}
