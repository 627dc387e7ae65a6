/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets of threads that are counted together, each with its ledger. */
#ifndef WPLAT_KMOD_SCOPE_H
#define WPLAT_KMOD_SCOPE_H

#include <linux/cache.h>
#include <linux/hashtable.h>
#include <wplat/combiner.h>
#include <wplat/uapi.h>

#include "clock.h"
#include "compat/nmi.h"
#include "pool.h"
#include "target.h"

#define WPLAT_SCOPE_READ_TRIES 16

/*
 * The recording's lock covers all but the ledger. Only a checkpoint frees a scope, and only one
 * that has ended and that no account points to.
 */
struct wplat_scope {
	struct wplat_ledger ledger;
	struct hlist_node node;
	struct wplat_times unaccounted[2]; /* run with no account, by the epoch's parity */
	u64 key[2]; /* when split: a cgroup id, or a process id and its signal_struct */
	u64 public_key;
	u32 id;
	u32 nr_accounts;
	bool live;
	bool ended; /* its cgroup or process is gone, so it gathers no more idle time */
	bool reported;
	/* One for each group of CPUs, and then the ledger's levels. */
	struct wplat_combiner combiners[];
} ____cacheline_aligned;

/* A switch within the scope reads one line of the ledger, which a birth leaves alone. */
static_assert(sizeof(raw_spinlock_t) > sizeof(u32) ||
	      offsetof(struct wplat_ledger, levels) <= L1_CACHE_BYTES);
static_assert(offsetof(struct wplat_scope, nr_accounts) >= L1_CACHE_BYTES);

struct wplat_scopes {
	struct wplat_pool pool;
	struct wplat_scope *named[WPLAT_MAX_CGROUPS];
	DECLARE_HASHTABLE(by_key, 12);
	u32 next_id;
	u64 began; /* 0 unless the ledgers are running */
	/* These are the recording's. */
	raw_spinlock_t *lock;
	const struct wplat_target *target;
	struct pid_namespace *pid_ns;
};

/* Where a thread counts. The task can move at any time, so its cgroup is read once, for all. */
struct wplat_placement {
	struct cgroup *cgroup;
	unsigned int count;
	bool overflowed; /* no scope was free, so scope 0 stands in */
	struct wplat_scope *scopes[WPLAT_MAX_NESTING];
};

size_t wplat_scopes_bytes(const struct wplat_target *target);
int wplat_scopes_init(struct wplat_scopes *scopes, raw_spinlock_t *lock,
		      const struct wplat_target *target, struct pid_namespace *pid_ns);
void wplat_scopes_deinit(struct wplat_scopes *scopes);
u64 wplat_scopes_start(struct wplat_scopes *scopes);
void wplat_scopes_stop(struct wplat_scopes *scopes);
void wplat_scopes_place(struct wplat_scopes *scopes, struct task_struct *task, bool followed,
			struct wplat_placement *placement);
void wplat_scopes_cgroup_made(struct wplat_scopes *scopes, struct cgroup *cgroup);
void wplat_scopes_cgroup_gone(struct wplat_scopes *scopes, struct cgroup *cgroup);
void wplat_scopes_thread_gone(struct wplat_scopes *scopes, struct task_struct *task);
u32 wplat_scope_end_epoch(struct wplat_scope *scope, struct wplat_record_scope *out);
void wplat_scope_reap(struct wplat_scopes *scopes, struct wplat_scope *scope);

/* The clock as it is read at a ledger, which is the worst moment for an NMI. */
static __always_inline u64 wplat_ledger_now(void)
{
	wplat_nmi_provoke();
	return wplat_now_inline();
}

/* As it is for the switches that the probes see before the start and after the stop. */
static inline bool wplat_scope_is_paused(const struct wplat_scope *scope)
{
	return READ_ONCE(scope->ledger.last) == WPLAT_LEDGER_PAUSED;
}

/* Brings the ledger up to now, under its lock. */
static inline void wplat_scope_advance(struct wplat_scope *scope, struct wplat_reading *reading)
{
	wplat_ledger_write_begin(&scope->ledger);
	wplat_ledger_transition(&scope->ledger, wplat_ledger_now(), 0, reading);
	wplat_ledger_write_end(&scope->ledger);
}

/*
 * Gives up in the end: writers on many CPUs could starve it, and an NMI may have interrupted the
 * writer. Outside an NMI, wplat_scope_advance() then gets the reading.
 */
static inline bool wplat_scope_try_read(const struct wplat_scope *scope,
					struct wplat_reading *reading)
{
	for (unsigned int tries = 0; tries < WPLAT_SCOPE_READ_TRIES; tries++) {
		u32 seq = wplat_ledger_read_begin(&scope->ledger);

		if (likely(wplat_ledger_read(&scope->ledger, seq, wplat_now(), reading)))
			return true;
		cpu_relax();
	}
	return false;
}

#endif
