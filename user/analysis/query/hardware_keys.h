/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of the keys of branches and of accesses to memory, for their rows in keys.c. */
#ifndef WPLAT_ANALYSIS_QUERY_HARDWARE_KEYS_H
#define WPLAT_ANALYSIS_QUERY_HARDWARE_KEYS_H

#include "analysis/query/weighted_sample.h"

#define CACHE_LINE_BYTES 64

typedef u32 hardware_key(struct names *names, const struct sample_labels *labels);

/* The code is the branch instruction, or the one that made the access. */
hardware_key hardware_code_function, hardware_code_dso, hardware_code_line, hardware_code_address;
hardware_key hardware_cycles;

hardware_key branch_target_function, branch_target_dso, branch_target_line, branch_target_address;
hardware_key branch_mispredicted, branch_in_transaction, branch_aborted;

hardware_key access_operation, access_level, access_snoop, access_tlb, access_lock, access_block;
hardware_key access_variable, access_object, access_cache_line, access_offset;
hardware_key access_role, access_writes;

#endif
