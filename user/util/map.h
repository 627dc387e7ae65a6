/* SPDX-License-Identifier: GPL-2.0-only */
/* Two hash tables: from a number to a number, and from bytes to a dense id. */
#ifndef WPLAT_UTIL_MAP_H
#define WPLAT_UTIL_MAP_H

#include "util/base.h"

/* All zeros is an empty map. The value 0 means that the key is absent. */
struct map {
	struct map_slot {
		u64 key;
		u64 value;
	} * slots;
	size_t capacity;
	size_t count;
};

static inline u64 map_mix(u64 value)
{
	unsigned __int128 product = (unsigned __int128)value * 0x9e3779b97f4a7c15ULL;

	return (u64)product ^ (u64)(product >> 64);
}

/* The slot that holds @key, or the empty one where it would go. */
static inline struct map_slot *map_probe(const struct map *map, u64 key)
{
	size_t mask = map->capacity - 1, index = map_mix(key) & mask;

	while (map->slots[index].value && map->slots[index].key != key)
		index = (index + 1) & mask;
	return &map->slots[index];
}

static inline u64 map_get(const struct map *map, u64 key)
{
	return map->count ? map_probe(map, key)->value : 0;
}

/* Setting 0 removes the key. */
void map_set(struct map *map, u64 key, u64 value);
/* Empties it, and keeps its memory. */
void map_clear(struct map *map);
void map_deinit(struct map *map);

#define map_get_pointer(map, key) ((void *)(size_t)map_get(map, key))
#define map_set_pointer(map, key, pointer) map_set(map, key, (size_t)(pointer))
#define map_slot_pointer(slot) ((void *)(size_t)(slot)->value)
/* The map must not change meanwhile. */
#define map_for_each(slot, map)                                                                   \
	for (struct map_slot *slot = (map)->slots; slot && slot < (map)->slots + (map)->capacity; \
	     slot++)                                                                              \
		if (slot->value)

/* Ids count from 0 in the order of first sight. All zeros is an empty table. */
struct interner {
	struct map by_hash;
	byte_vec bytes;
	VEC(size_t) ends;
};

u32 interner_add(struct interner *interner, const void *key, size_t size, bool *added);
/* The key with a NUL after it. It moves when another is added. */
const char *interner_get(const struct interner *interner, u32 id);
void interner_deinit(struct interner *interner);

static inline u32 interner_add_text(struct interner *interner, const char *text)
{
	return interner_add(interner, text, strlen(text), NULL);
}

static inline size_t interner_count(const struct interner *interner)
{
	return interner->ends.count;
}

#endif
