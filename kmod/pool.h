/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects set aside in advance: nothing can be allocated under the scheduler's lock. */
#ifndef WPLAT_KMOD_POOL_H
#define WPLAT_KMOD_POOL_H

#include <linux/types.h>

/*
 * An object keeps its contents while it is free, and its memory until the pool goes, so a reader
 * without the lock can always look at one. The recording's lock covers get and put.
 */
struct wplat_pool {
	void *objects;
	u32 *free;
	size_t object_size;
	u32 capacity;
	u32 touched; /* objects from here on have never been handed out */
	u32 nr_free;
};

int wplat_pool_init(struct wplat_pool *pool, u32 capacity, size_t object_size);
void wplat_pool_deinit(struct wplat_pool *pool);
void *wplat_pool_get(struct wplat_pool *pool);
void wplat_pool_put(struct wplat_pool *pool, void *object);
void *wplat_pool_at(const struct wplat_pool *pool, u32 index);
bool wplat_pool_has_been_full(const struct wplat_pool *pool);
u32 wplat_pool_used(const struct wplat_pool *pool);

static inline size_t wplat_pool_bytes(u32 capacity, size_t object_size)
{
	return capacity * (object_size + sizeof(u32));
}

static inline u32 wplat_pool_index(const struct wplat_pool *pool, const void *object)
{
	return (object - pool->objects) / pool->object_size;
}

#endif
