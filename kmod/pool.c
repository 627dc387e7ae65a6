// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/slab.h>

#include "pool.h"

#define POOL_GFP (GFP_KERNEL_ACCOUNT | __GFP_NOWARN)

/* A pool that grows does so by single pages, which can be had without sleeping. */
static u32 objects_per_chunk(u32 capacity, size_t slot_size, bool grows)
{
	return grows ? PAGE_SIZE / slot_size : capacity;
}

static size_t chunk_bytes(u32 per_chunk, size_t slot_size)
{
	return PAGE_ALIGN(per_chunk * slot_size);
}

/* The most that the pool can come to. */
size_t wplat_pool_bytes(u32 capacity, size_t object_size, bool grows)
{
	size_t slot_size = WPLAT_POOL_SLOT(object_size);
	u32 per_chunk = objects_per_chunk(capacity, slot_size, grows);

	return DIV_ROUND_UP(capacity, per_chunk) *
	       (chunk_bytes(per_chunk, slot_size) + sizeof(void *));
}

static void *chunk_alloc(const struct wplat_pool *pool, gfp_t gfp)
{
	return kvmalloc(chunk_bytes(pool->per_chunk, pool->slot_size), gfp);
}

/* If it @grows, it starts empty, and an object must fit in a page. */
int wplat_pool_init(struct wplat_pool *pool, u32 capacity, size_t object_size, bool grows)
{
	*pool = (struct wplat_pool){
		.capacity = capacity,
		.slot_size = WPLAT_POOL_SLOT(object_size),
		.per_chunk = objects_per_chunk(capacity, WPLAT_POOL_SLOT(object_size), grows),
	};
	pool->chunks =
		kvmalloc_array(DIV_ROUND_UP(capacity, pool->per_chunk), sizeof(void *), POOL_GFP);
	if (!pool->chunks)
		return -ENOMEM;
	if (grows)
		return 0;
	pool->chunks[0] = chunk_alloc(pool, POOL_GFP);
	if (!pool->chunks[0])
		return -ENOMEM;
	pool->allocated = capacity;
	return 0;
}

/* Also undoes a failed or absent wplat_pool_init(). */
void wplat_pool_deinit(struct wplat_pool *pool)
{
	for (u32 i = 0; i * pool->per_chunk < pool->allocated; i++) {
		kvfree(pool->chunks[i]);
		cond_resched();
	}
	kvfree(pool->chunks);
	*pool = (struct wplat_pool){};
}

/* Has @spare objects at hand, or as many as the capacity allows. It takes the pool's @lock. */
int wplat_pool_grow(struct wplat_pool *pool, u32 spare, gfp_t gfp, raw_spinlock_t *lock)
{
	while (wplat_pool_is_short(pool, spare)) {
		void *chunk = chunk_alloc(pool, gfp | __GFP_ACCOUNT | __GFP_NOWARN);
		unsigned long flags;

		if (!chunk)
			return -ENOMEM;
		raw_spin_lock_irqsave(lock, flags);
		/* Another CPU may have added the last one. */
		if (pool->allocated < pool->capacity) {
			pool->chunks[pool->allocated / pool->per_chunk] = chunk;
			WRITE_ONCE(pool->allocated,
				   min(pool->allocated + pool->per_chunk, pool->capacity));
			chunk = NULL;
		}
		raw_spin_unlock_irqrestore(lock, flags);
		kvfree(chunk);
	}
	return 0;
}

static void *object_at(const struct wplat_pool *pool, u32 index)
{
	return pool->chunks[index / pool->per_chunk] +
	       (size_t)(index % pool->per_chunk) * pool->slot_size;
}

static void **link_of(const struct wplat_pool *pool, void *object)
{
	return object + pool->slot_size - sizeof(void *);
}

/* An object is zeroed the first time that it is handed out. */
void *wplat_pool_get(struct wplat_pool *pool)
{
	void *object = pool->free;

	if (object) {
		pool->free = *link_of(pool, object);
	} else if (pool->touched < pool->allocated) {
		object = memset(object_at(pool, pool->touched), 0, pool->slot_size);
		/* Pairs with wplat_pool_at(). */
		smp_store_release(&pool->touched, pool->touched + 1);
	} else {
		pool->ran_out = true;
		return NULL;
	}
	WRITE_ONCE(pool->used, pool->used + 1);
	return object;
}

void wplat_pool_put(struct wplat_pool *pool, void *object)
{
	*link_of(pool, object) = pool->free;
	pool->free = object;
	WRITE_ONCE(pool->used, pool->used - 1);
}

/* For walking without the lock: gives free objects too, and NULL past the last one. */
void *wplat_pool_at(const struct wplat_pool *pool, u32 index)
{
	/* Pairs with wplat_pool_get(), which zeroes the object first. */
	if (index >= smp_load_acquire(&pool->touched))
		return NULL;
	return object_at(pool, index);
}
