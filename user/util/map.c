// SPDX-License-Identifier: GPL-2.0-only
#include "util/map.h"

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = xcalloc_table(map->capacity, sizeof(*map->slots));
	map_for_each(slot, &old)
		*map_probe(map, slot->key) = *slot;
	free(old.slots);
}

/* Entries after the hole may have been put there because of it, so each is placed again. */
static void remove_slot(struct map *map, struct map_slot *slot)
{
	size_t mask = map->capacity - 1;

	slot->value = 0;
	map->count--;
	for (size_t i = (slot - map->slots + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		struct map_slot moved = map->slots[i];

		map->slots[i].value = 0;
		*map_probe(map, moved.key) = moved;
	}
}

void map_set(struct map *map, u64 key, u64 value)
{
	struct map_slot *slot;

	if (map->count * 4 >= map->capacity * 3)
		grow(map);
	slot = map_probe(map, key);
	if (value) {
		map->count += !slot->value;
		*slot = (struct map_slot){ key, value };
	} else if (slot->value) {
		remove_slot(map, slot);
	}
}

void map_clear(struct map *map)
{
	if (map->count)
		memset(map->slots, 0, map->capacity * sizeof(*map->slots));
	map->count = 0;
}

void map_deinit(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}

static u64 hash_bytes(const u8 *bytes, size_t size)
{
	u64 hash = size, word;

	for (; size >= 8; bytes += 8, size -= 8) {
		memcpy(&word, bytes, 8);
		hash = map_mix(hash ^ word);
	}
	for (word = 1; size; size--)
		word = word << 8 | *bytes++;
	return map_mix(hash ^ word);
}

static size_t start_of(const struct interner *interner, u32 id)
{
	return id ? interner->ends.at[id - 1] : 0;
}

u32 interner_add(struct interner *interner, const void *key, size_t size, bool *added)
{
	u64 hash = hash_bytes(key, size), found;

	if (added)
		*added = false;
	/* Keys whose hashes collide take the following values. */
	for (; (found = map_get(&interner->by_hash, hash)); hash++) {
		size_t start = start_of(interner, found - 1);

		if (interner->ends.at[found - 1] - start == size + 1 &&
		    !memcmp(interner->bytes.at + start, key, size))
			return found - 1;
	}
	bytes_append(&interner->bytes, key, size);
	*vec_push(&interner->bytes) = 0;
	*vec_push(&interner->ends) = interner->bytes.count;
	map_set(&interner->by_hash, hash, interner->ends.count);
	if (added)
		*added = true;
	return interner->ends.count - 1;
}

const char *interner_get(const struct interner *interner, u32 id)
{
	return (const char *)interner->bytes.at + start_of(interner, id);
}

void interner_deinit(struct interner *interner)
{
	map_deinit(&interner->by_hash);
	vec_deinit(&interner->bytes);
	vec_deinit(&interner->ends);
}
