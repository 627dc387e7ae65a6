/* SPDX-License-Identifier: GPL-2.0-only */
/* All that one program has listed of its generated code, or has inherited. */
#ifndef WPLAT_SYMBOLS_JIT_PROCESS_H
#define WPLAT_SYMBOLS_JIT_PROCESS_H

#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"

struct jit_process {
	u32 references;
	struct jit_owner owner;
	struct perf_map map;
	struct jitdump dump;
	struct jit_process *parent; /* whose code it has, as that was at ->forked; or NULL */
	u64 forked;
	u32 generation; /* it goes up whenever an answer may have changed */
};

/* The texts last until the next refresh. */
struct jit_place {
	u64 id; /* the same for the same piece of code, and 0 if none is listed */
	u64 start;
	const char *name; /* as listed */
	const char *file; /* or NULL */
	u32 line;
	u64 expires;  /* up to then the answer is the same, within one generation */
	bool certain; /* nothing that is listed later is expected to change it */
};

/* Returns a reference. */
struct jit_process *jit_process_create(u32 pid, bool live);
void jit_process_put(struct jit_process *process);
void jit_process_inherit(struct jit_process *process, struct jit_process *parent, u64 forked);
void jit_process_set_dump(struct jit_process *process, const char *path);
/* The arguments are jit_file_refresh()'s. */
void jit_process_refresh(struct jit_process *process, u64 time, bool last);
struct jit_place jit_process_find(const struct jit_process *process, u64 address, u64 time);

#endif
