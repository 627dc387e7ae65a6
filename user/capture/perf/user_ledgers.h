/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's ledgers and accounts, kept in user space with the same arithmetic. */
#ifndef WPLAT_CAPTURE_PERF_USER_LEDGERS_H
#define WPLAT_CAPTURE_PERF_USER_LEDGERS_H

#include <wplat/ledger.h>
#include <wplat/thinning.h>
#include <wplat/waits.h>

#include "capture/base/batch.h"

struct user_scope {
	struct wplat_ledger ledger;
	u64 *during_loss; /* the part of each level that passed while records were being lost */
	u64 cpu_ns;	  /* in the epochs that have ended */
	u32 id;
	u64 key;
	u32 references; /* its accounts, and whoever may open more */
	bool ended;
	bool reported;
};

struct user_account {
	struct wplat_record_account record; /* filled in for each checkpoint */
	struct user_scope *scope;
	struct user_account *next; /* of the same thread */
	struct wplat_accumulator acc;
	struct wplat_thinning thinning;
	u64 gap;		    /* the idle gap that ended when this thread last got a CPU */
	VEC(struct weight) carries; /* with several events: the time since a sample of each */
	bool sampled; /* by a declared event in this epoch, so it is reported even with no time */
	bool running;
	bool closed;
};

/* A ledger for each scope. All zeros is an empty, paused set. Times are given in order. */
struct user_ledgers {
	VEC(struct user_scope *) scopes;
	VEC(struct user_account *) accounts;
	u32 max_running;
	u32 next_scope;
	u64 last_account;
	u64 began;	     /* 0 while paused */
	u32 nr_lossy_cpus;   /* CPUs whose records are being lost */
	u32 peak_lossy_cpus; /* the most of those at once, in this epoch */
	/* The only scope's CPU time so far, by the kernel's count, or 0. It sizes [lost]. */
	u64 measured_cpu_ns;
};

void user_ledgers_deinit(struct user_ledgers *ledgers);
/* Returns a reference. Only a scope that has none is ever freed. */
struct user_scope *user_ledgers_add_scope(struct user_ledgers *ledgers, u64 key, u64 born);
/* Drops that reference. The scope gathers no more idle time. */
void user_scope_end(struct user_scope *scope, u64 time);
/* @label gives the ids, names and time. */
struct user_account *user_ledgers_open_account(struct user_ledgers *ledgers,
					       struct user_scope *scope,
					       const struct wplat_record_account *label);
void user_ledgers_start(struct user_ledgers *ledgers, u64 time);
/* A CPU begins or ceases to lose records, and so to run threads that are not counted. */
void user_ledgers_mark_loss(struct user_ledgers *ledgers, u64 time, bool begins);
void user_ledgers_checkpoint(struct user_ledgers *ledgers, u64 time, bool final, byte_vec *batch);

/* Counts the account in or out. Returns false if its scope has no room for another. */
bool user_account_set_running(struct user_account *account, u64 time, bool running);
/* Takes what it has gathered since its last sample. */
struct wplat_stamp user_account_stamp(struct user_account *account, u64 time);

#endif
