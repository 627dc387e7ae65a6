/* SPDX-License-Identifier: GPL-2.0-only */
/* What one thread has gathered in one scope, under one name and in one cgroup. */
#ifndef WPLAT_KMOD_ACCOUNT_H
#define WPLAT_KMOD_ACCOUNT_H

#include <wplat/thinning.h>

#include "offcpu.h"
#include "scope.h"

enum wplat_account_state {
	WPLAT_ACCOUNT_FREE,
	WPLAT_ACCOUNT_OPEN,
	WPLAT_ACCOUNT_CLOSED, /* no CPU touches it again; a checkpoint reports and frees it */
};

/*
 * An open account is written only by the CPU that its thread is on, but for the closed epoch in
 * its accumulator and ->reported, which belong to the checkpoint. A thread's accounts form a list,
 * one for each of its scopes.
 */
struct wplat_account {
	/* ->scope, once it has run, if it is the thread's only one and no option adds to a switch. */
	struct wplat_scope *plain_scope;
	struct wplat_offcpu_state *offcpu; /* its thread's; NULL for a spare */
	struct wplat_accumulator acc;
	struct wplat_scope *scope;
	struct wplat_account *next;
	/* The idle gap that ended when this thread last got a CPU. */
	u64 gap;
	struct wplat_waits waits;
	struct wplat_thinning thinning; /* the first of a list decides for all */
	u64 id;				/* 0 for a CPU's spare */
	u64 lost_wall_ns;
	u64 lost_cpu_ns;
	u64 opened; /* when it first had a CPU, which was ->cpu; 0 until then */
	u64 cgroup_id;
	u32 pid;
	u32 tid;
	char comm[WPLAT_COMM_LEN];
	u32 cpu;
	u8 state;
	bool reported;
	bool orphaned; /* no thread owns this list, so its CPU closes it when it leaves */
};

/* Besides the histogram of delays, a switch uses the first two of six 64-byte lines. */
static_assert(offsetof(struct wplat_account, waits) <= 2 * 64);
static_assert(WPLAT_POOL_SLOT(sizeof(struct wplat_account)) <= L1_CACHE_ALIGN(6 * 64));

struct wplat_accounts {
	/* These are the recording's. */
	raw_spinlock_t *lock;
	struct pid_namespace *pid_ns;

	/* Written under the lock. */
	struct wplat_pool pool ____cacheline_aligned;
	u64 last_id;

	/* Since the last checkpoint began. A thread's last switch adds to it, with no lock. */
	atomic_t nr_closed ____cacheline_aligned;
	u32 max_closed; /* before a checkpoint is asked for */
};

static_assert(sizeof(struct wplat_accounts) == 3 * L1_CACHE_BYTES);

size_t wplat_accounts_bytes(u32 capacity);
int wplat_accounts_init(struct wplat_accounts *accounts, u32 capacity, raw_spinlock_t *lock,
			struct pid_namespace *pid_ns);
void wplat_accounts_deinit(struct wplat_accounts *accounts);
struct wplat_account *wplat_accounts_open(struct wplat_accounts *accounts, struct task_struct *task,
					  const char *comm, const struct wplat_placement *placement,
					  struct wplat_account *spares);
void wplat_accounts_close(struct wplat_accounts *accounts, struct wplat_account *list);
void wplat_account_free(struct wplat_accounts *accounts, struct wplat_account *account);
bool wplat_accounts_want_checkpoint(const struct wplat_accounts *accounts);

#endif
