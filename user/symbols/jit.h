/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a JIT or Python lists in /tmp/perf-PID.map. */
#ifndef WPLAT_SYMBOLS_JIT_H
#define WPLAT_SYMBOLS_JIT_H

#include "symbols/symfile.h"
#include "symbols/table.h"

/* No more is read of one map. Of one that is longer from the start, the last half of this is. */
#define JIT_MAX_BYTES (128ULL << 20)

struct jit_map {
	u32 pid;
	bool live;
	u32 own_pid; /* as the process last knew itself, or 0 if it was never seen alive */
	u32 uid;
	struct symfile input;
	u64 size;     /* of the file, when it was last read */
	u64 consumed; /* the offset of the first line that has not been taken */
	bool in_line; /* that offset is inside a line that is being skipped */
	u64 nr_read;  /* bytes */
	u32 nr_lines;
	u64 next_check;
	bool counted; /* as a loss */
	/* Oldest first, and each under half the size of the one before, so few lines are sorted. */
	VEC(struct function_table) runs;
};

void jit_map_init(struct jit_map *map, u32 pid, bool live);
void jit_map_deinit(struct jit_map *map);
/* Reads what has been added, at most every so often unless @force. Returns whether there was any. */
bool jit_map_refresh(struct jit_map *map, u64 time, bool force);
/*
 * Returns the name, which lasts until the next refresh, and sets *@start; or NULL. Where code is
 * replaced, the newer name wins.
 */
const char *jit_map_find(const struct jit_map *map, u64 address, u64 *start);

#endif
