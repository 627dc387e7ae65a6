/* SPDX-License-Identifier: GPL-2.0-only */
/* The few primitives that let ledger.h and ring.h compile in the kernel and in user space. */
#ifndef WPLAT_PORT_H
#define WPLAT_PORT_H

#include <linux/types.h>

#ifdef __KERNEL__

#include <linux/bug.h>
#include <linux/spinlock.h>

/* Taken under the scheduler's lock, so raw. Callers have interrupts off. */
#define wplat_lock_t raw_spinlock_t
#define wplat_lock_init(lock) raw_spin_lock_init(lock)
#define wplat_lock(lock) raw_spin_lock(lock)
#define wplat_unlock(lock) raw_spin_unlock(lock)
/* Each use names its partner. */
#define wplat_acquire(p) smp_load_acquire(p)
/* Each use names its partner. */
#define wplat_release(p, value) smp_store_release(p, value)
#define wplat_check(condition) WARN_ON_ONCE(!(condition))

#else

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define wplat_lock_t pthread_mutex_t
#define wplat_lock_init(lock) pthread_mutex_init(lock, NULL)
#define wplat_lock(lock) pthread_mutex_lock(lock)
#define wplat_unlock(lock) pthread_mutex_unlock(lock)
#define wplat_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define wplat_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define wplat_check(condition) assert(condition)

#endif

#endif
