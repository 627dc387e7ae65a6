/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a JIT or Python lists in /tmp/perf-PID.map. */
#ifndef WPLAT_SYMBOLS_JIT_H
#define WPLAT_SYMBOLS_JIT_H

#include "symbols/table.h"

struct jit_map {
	u32 pid;
	bool live;
	int fd;
	u64 consumed; /* bytes of the file */
	u64 checked;  /* when */
	struct function_table functions;
};

void jit_map_init(struct jit_map *map, u32 pid, bool live);
void jit_map_deinit(struct jit_map *map);
/*
 * Reads what has been added, at most every so often unless @force. Returns whether there was any.
 * Where code is replaced, the newer name wins.
 */
bool jit_map_refresh(struct jit_map *map, u64 time, bool force);

#endif
