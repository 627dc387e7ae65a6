/* SPDX-License-Identifier: GPL-2.0-only */
/* The few primitives that let the headers beside it compile in the kernel and in user space. */
#ifndef WPLAT_PORT_H
#define WPLAT_PORT_H

#include <linux/types.h>

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/bug.h>
#include <linux/cache.h>
#include <linux/spinlock.h>

/* Taken under the scheduler's lock, so raw. Callers have interrupts off. */
#define wplat_lock_t raw_spinlock_t
#define wplat_lock_init(lock) raw_spin_lock_init(lock)
#define wplat_lock(lock) raw_spin_lock(lock)
#define wplat_try_lock(lock) raw_spin_trylock(lock)
#define wplat_unlock(lock) raw_spin_unlock(lock)
#define wplat_relax() cpu_relax()
#define wplat_own_line ____cacheline_aligned
#define wplat_peek(p) READ_ONCE(*(p))
#define wplat_exchange(p, value) xchg(p, value)
#define wplat_try_replace(p, expected, value) try_cmpxchg(p, expected, value)
/* Each use names its partner. */
#define wplat_acquire(p) smp_load_acquire(p)
/* Each use names its partner. */
#define wplat_release(p, value) smp_store_release(p, value)
#define wplat_check(condition) WARN_ON_ONCE(!(condition))

#else

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* Threads can be preempted, so they spin only for a benchmark that gives each a core. */
#ifdef WPLAT_SPIN
#define wplat_lock_t pthread_spinlock_t
#define wplat_lock_init(lock) pthread_spin_init(lock, PTHREAD_PROCESS_PRIVATE)
#define wplat_lock(lock) pthread_spin_lock(lock)
#define wplat_try_lock(lock) (!pthread_spin_trylock(lock))
#define wplat_unlock(lock) pthread_spin_unlock(lock)
#define wplat_relax() __builtin_ia32_pause()
#else
#define wplat_lock_t pthread_mutex_t
#define wplat_lock_init(lock) pthread_mutex_init(lock, NULL)
#define wplat_lock(lock) pthread_mutex_lock(lock)
#define wplat_try_lock(lock) (!pthread_mutex_trylock(lock))
#define wplat_unlock(lock) pthread_mutex_unlock(lock)
#define wplat_relax() sched_yield()
#endif

#define wplat_own_line _Alignas(64)
#define wplat_peek(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define wplat_exchange(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)
#define wplat_try_replace(p, expected, value) \
	__atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)
#define wplat_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define wplat_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define wplat_check(condition) assert(condition)

#endif

/* A debug build of the module can force the combiner's slow path: see kmod/contention.c. */
#ifdef CONFIG_WPLAT_DEBUG

enum wplat_contention {
	WPLAT_CONTENTION_QUEUED,
	WPLAT_CONTENTION_COMBINED,
	WPLAT_CONTENTION_BLOCKED,
	WPLAT_NR_CONTENTIONS
};

bool wplat_contention_forced(void);
void wplat_contention_delay(void);
void wplat_contention_count(enum wplat_contention kind, bool happened);

#else

#define wplat_contention_forced() false
#define wplat_contention_delay() ((void)0)
#define wplat_contention_count(...) ((void)0)

#endif

#endif
