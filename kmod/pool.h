/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects set aside in advance: nothing can be allocated under the scheduler's lock. */
#ifndef WPLAT_KMOD_POOL_H
#define WPLAT_KMOD_POOL_H

#include <linux/cache.h>
#include <linux/spinlock.h>

/* On PREEMPT_RT the allocator's locks sleep, so no probe could add to a pool. */
#define WPLAT_POOLS_CAN_GROW (!IS_ENABLED(CONFIG_PREEMPT_RT))

/* No two objects share a cache line. The last word of a free one's slot links it to the next. */
#define WPLAT_POOL_SLOT(object_size) L1_CACHE_ALIGN((object_size) + sizeof(void *))

/*
 * An object keeps its contents while it is free, and its memory until the pool goes, so a reader
 * without the lock can always look at one. The recording's lock covers get and put.
 */
struct wplat_pool {
	void *free;
	u32 used;
	u32 touched;   /* objects from here on have never been handed out */
	u32 allocated; /* and from here on have no memory yet */
	u32 capacity;
	u32 slot_size;
	u32 per_chunk;
	void **chunks;
	bool ran_out; /* a request has been refused */
};

size_t wplat_pool_bytes(u32 capacity, size_t object_size, bool grows);
int wplat_pool_init(struct wplat_pool *pool, u32 capacity, size_t object_size, bool grows);
void wplat_pool_deinit(struct wplat_pool *pool);
int wplat_pool_grow(struct wplat_pool *pool, u32 spare, gfp_t gfp, raw_spinlock_t *lock);
void *wplat_pool_get(struct wplat_pool *pool);
void wplat_pool_put(struct wplat_pool *pool, void *object);
void *wplat_pool_at(const struct wplat_pool *pool, u32 index);

/* These two are approximate without the lock. */
static inline u32 wplat_pool_used(const struct wplat_pool *pool)
{
	return READ_ONCE(pool->used);
}

/* Whether fewer than @spare objects are at hand, and the pool could have more. */
static inline bool wplat_pool_is_short(const struct wplat_pool *pool, u32 spare)
{
	return READ_ONCE(pool->allocated) < min(wplat_pool_used(pool) + spare, pool->capacity);
}

#endif
