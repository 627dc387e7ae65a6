/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's ledgers and accounts, kept in user space with the same arithmetic. */
#ifndef WPLAT_CAPTURE_BOOKS_H
#define WPLAT_CAPTURE_BOOKS_H

#include <wplat/ledger.h>
#include <wplat/thinning.h>
#include <wplat/waits.h>

#include "capture/batch.h"

struct book_scope {
	struct wplat_ledger ledger;
	u32 id;
	u64 key;
	u32 references; /* its accounts, and whoever may open more */
	bool ended;
	bool reported;
};

struct book_account {
	struct wplat_record_account record; /* filled in for each checkpoint */
	struct book_scope *scope;
	struct book_account *next; /* of the same thread */
	struct wplat_tab tab;
	struct wplat_times periods; /* as perf weighs its samples */
	struct wplat_thinning thinning;
	u64 gap; /* that it ended when it was last seated */
	bool seated;
	bool closed;
};

/* All zeros is empty, paused books. Times are given in order. */
struct books {
	VEC(struct book_scope *) scopes;
	VEC(struct book_account *) accounts;
	u32 max_running;
	u32 next_scope;
	u64 last_account;
	u64 began; /* 0 while paused */
	/* If set, totals are the sums of the periods, at this many nanoseconds each, over n. */
	double ns_per_period;
	bool wall_unknown;
};

void books_deinit(struct books *books);
/* Returns a reference. Only a scope that has none is ever freed. */
struct book_scope *books_add_scope(struct books *books, u64 key, u64 born);
/* Drops that reference. The scope gathers no more idle time. */
void book_scope_end(struct book_scope *scope, u64 time);
/* @label gives the ids, names and time. */
struct book_account *books_open(struct books *books, struct book_scope *scope,
				const struct wplat_record_account *label);
void books_start(struct books *books, u64 time);
void books_checkpoint(struct books *books, u64 time, bool final, byte_vec *batch);

/* Counts the account in or out. Returns false if its scope has no room for another. */
bool book_account_seat(struct book_account *account, u64 time, bool seated);
/* Takes what it has gathered since its last sample. */
struct wplat_stamp book_account_stamp(struct book_account *account, u64 time);

#endif
