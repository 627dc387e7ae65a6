/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sample stands for in a recording of branches, or of accesses to memory. */
#ifndef WPLAT_STORE_HARDWARE_H
#define WPLAT_STORE_HARDWARE_H

#include "store/recording.h"
#include "store/writer.h"

enum hardware_kind {
	HARDWARE_NONE,
	HARDWARE_BRANCHES,
	HARDWARE_MEMORY,
	NR_HARDWARE_KINDS
};

#define HARDWARE_HAS_CPUS (1U << 0) /* otherwise every sample says CPU 0 */

/* The low bits of the flags in the kernel's struct perf_branch_entry. */
#define BRANCH_MISPREDICTED (1U << 0)
#define BRANCH_PREDICTED (1U << 1)
#define BRANCH_IN_TRANSACTION (1U << 2)
#define BRANCH_ABORTED (1U << 3)

/* One branch or one access. It has no padding, so it can be interned. */
struct hardware_entry {
	u64 code_address; /* of the branch instruction, or of the one that made the access */
	u64 address;	  /* of the branch's target, or of the data */
	u64 bits;	  /* BRANCH_*, or the kernel's union perf_mem_data_src */
	u64 position;	  /* of the data within its owner */
	u32 cycles;	  /* since the branch before, or the access's latency; 0 if unknown */
	u32 code;	  /* a stack that ends at ->code_address */
	u32 target;	  /* a stack that ends at a branch's ->address */
	u32 variable;	  /* this and the next two are strings */
	u32 object;	  /* the mapping that holds the data */
	u32 owner;	  /* a process, or memory that several share; none for the kernel's */
	u64 variable_offset;
};

struct hardware_store {
	enum hardware_kind kind;
	u32 flags;
	VEC(struct hardware_entry) entries; /* the first is blank */
};

/* It comes once, before any entry, account or sample. */
void writer_hardware_kind(struct writer *writer, enum hardware_kind kind, u32 flags);
/* Their ids count from 1. */
void writer_hardware_entry(struct writer *writer, const struct hardware_entry *entry);

static inline enum hardware_kind recording_hardware_kind(const struct recording *rec)
{
	return rec->hardware ? rec->hardware->kind : HARDWARE_NONE;
}

static inline bool recording_has_branches(const struct recording *rec)
{
	return recording_hardware_kind(rec) == HARDWARE_BRANCHES;
}

#endif
