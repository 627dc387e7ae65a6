/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the word in which the kernel says where a load or a store found its data. */
#ifndef WPLAT_ANALYSIS_MODEL_DATA_SOURCE_H
#define WPLAT_ANALYSIS_MODEL_DATA_SOURCE_H

#include "util/base.h"

struct source_name {
	char text[160];
};

/* These give the names that perf gives, and "N/A" for what the hardware did not say. */
struct source_name data_source_operation(u64 bits);
struct source_name data_source_level(u64 bits);
struct source_name data_source_snoop(u64 bits);
struct source_name data_source_tlb(u64 bits);
struct source_name data_source_lock(u64 bits);
struct source_name data_source_block(u64 bits);

/* An access's part in the contention for its cache line. */
enum access_role {
	ACCESS_OTHER,
	ACCESS_STORE,
	ACCESS_LOAD,
	ACCESS_LOCAL_HITM,  /* a load that took the line from another core's cache */
	ACCESS_REMOTE_HITM, /* the same, from another node */
};

enum access_role data_source_role(u64 bits);
/* A locked instruction writes, even where it is sampled as a load. */
bool data_source_writes(u64 bits);

#endif
