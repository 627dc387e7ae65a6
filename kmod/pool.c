// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "pool.h"

int wplat_pool_init(struct wplat_pool *pool, u32 capacity, size_t object_size)
{
	*pool = (struct wplat_pool){
		.objects = kvmalloc_array(capacity, object_size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN),
		.free = kvmalloc_array(capacity, sizeof(u32), GFP_KERNEL_ACCOUNT | __GFP_NOWARN),
		.object_size = object_size,
		.capacity = capacity,
	};
	return pool->objects && pool->free ? 0 : -ENOMEM;
}

/* Also undoes a failed or absent wplat_pool_init(). */
void wplat_pool_deinit(struct wplat_pool *pool)
{
	kvfree(pool->objects);
	kvfree(pool->free);
	*pool = (struct wplat_pool){};
}

/* An object is zeroed the first time that it is handed out. */
void *wplat_pool_get(struct wplat_pool *pool)
{
	void *object;

	if (pool->nr_free) {
		WRITE_ONCE(pool->nr_free, pool->nr_free - 1);
		return pool->objects + pool->free[pool->nr_free] * pool->object_size;
	}
	if (pool->touched == pool->capacity)
		return NULL;
	object = memset(pool->objects + pool->touched * pool->object_size, 0, pool->object_size);
	/* Pairs with wplat_pool_at(). */
	smp_store_release(&pool->touched, pool->touched + 1);
	return object;
}

void wplat_pool_put(struct wplat_pool *pool, void *object)
{
	pool->free[pool->nr_free] = wplat_pool_index(pool, object);
	WRITE_ONCE(pool->nr_free, pool->nr_free + 1);
}

/* For walking without the lock: gives free objects too, and NULL past the last one. */
void *wplat_pool_at(const struct wplat_pool *pool, u32 index)
{
	/* Pairs with wplat_pool_get(), which zeroes the object first. */
	if (index >= smp_load_acquire(&pool->touched))
		return NULL;
	return pool->objects + index * pool->object_size;
}

/* Freed objects are reused first, so the last one is touched only when all others are in use. */
bool wplat_pool_has_been_full(const struct wplat_pool *pool)
{
	return pool->touched == pool->capacity;
}

/* Approximate without the lock. */
u32 wplat_pool_used(const struct wplat_pool *pool)
{
	u32 nr_free = READ_ONCE(pool->nr_free), touched = READ_ONCE(pool->touched);

	return touched - min(nr_free, touched);
}
