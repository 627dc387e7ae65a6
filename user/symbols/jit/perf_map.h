/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads /tmp/perf-PID.map, in which a runtime lists its code with no times. */
#ifndef WPLAT_SYMBOLS_JIT_PERF_MAP_H
#define WPLAT_SYMBOLS_JIT_PERF_MAP_H

#include "symbols/jit/file.h"
#include "symbols/jit/table.h"

struct perf_map {
	struct jit_file file;
	struct jit_table table;
	bool in_line;	/* reading has stopped inside a line that is being skipped */
	bool relisting; /* it has been rewritten at least once */
	/* A listing that was written before this gives way to the next one, for all times. */
	u64 outdated_before;
	bool outdated;
};

/* For jit_file_refresh(), on a map's ->file. */
void perf_map_read(struct jit_file *file, bool rewritten, bool last);

#endif
