/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stacks that a writer has written, each a caller and a frame. A slot is chosen by a hash of
 * the frames alone, so the look-ups along one path need not wait for each other's cache misses.
 */
#ifndef WPLAT_STORE_STACK_TABLE_H
#define WPLAT_STORE_STACK_TABLE_H

#include "util/base.h"

#define STACK_TABLE_LATEST 32

struct stack_slot {
	u32 id; /* 0 if it is empty */
	u32 hash;
	u32 caller;
	u32 frame;
};

/* A stack in the table. All zeros is the one with no frames. */
struct stack_path {
	u32 id;
	u64 hash;
};

/* All zeros is an empty table. */
struct stack_table {
	struct stack_slot *slots;
	size_t capacity;
	size_t count;
	/* The outer frames that were last found, which the next stack is likely to share. */
	u32 latest_frames[STACK_TABLE_LATEST];
	struct stack_path latest[STACK_TABLE_LATEST];
	size_t nr_latest;
};

/* Sets *@path to the longest stack that the frames begin with, and returns its depth. */
size_t stack_table_find(struct stack_table *table, const u32 *outermost_first, size_t count,
			struct stack_path *path);
/* Adds the stack @id, which is *@path with one more frame, and moves *@path there. */
void stack_table_add(struct stack_table *table, struct stack_path *path, u32 frame, u32 id);
/* Empties it, and keeps its memory. */
void stack_table_clear(struct stack_table *table);
void stack_table_deinit(struct stack_table *table);

#endif
