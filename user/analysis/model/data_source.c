// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/model/data_source.h"
#include "util/perf_abi.h"

#define NOT_AVAILABLE ((struct source_name){ "N/A" })

static union perf_mem_data_src fields_of(u64 bits)
{
	return (union perf_mem_data_src){ .val = bits };
}

static u32 hops_of(union perf_mem_data_src source)
{
	return source.val >> PERF_MEM_HOPS_SHIFT & 7;
}

static void add_word(struct source_name *name, const char *separator, const char *word)
{
	size_t used = strlen(name->text);

	snprintf(name->text + used, sizeof(name->text) - used, "%s%s", used ? separator : "", word);
}

/* @words has one for each bit, from the lowest, and ends in NULL. */
static struct source_name name_bits(u32 bits, const char *const *words)
{
	struct source_name name = {};

	for (; *words; words++, bits >>= 1)
		if (bits & 1)
			add_word(&name, " or ", *words);
	return name;
}

static struct source_name with_outcome(struct source_name name, bool hit, bool miss)
{
	if (!*name.text)
		return NOT_AVAILABLE;
	if (hit || miss)
		add_word(&name, " ", hit ? "hit" : "miss");
	return name;
}

static struct source_name if_available(struct source_name name)
{
	return with_outcome(name, false, false);
}

/* In each field, the lowest bit means that it is not available. */
struct source_name data_source_operation(u64 bits)
{
	static const char *const words[] = { "Load", "Store", "Prefetch", "Exec", NULL };

	return if_available(name_bits(fields_of(bits).mem_op >> 1, words));
}

static struct source_name numbered_level(union perf_mem_data_src source)
{
	static const char *const levels[PERF_MEM_LVLNUM_NA] = {
		"",	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	static const char *const distances[] = { "core, same node", "node, same socket",
						 "socket, same board", "board" };
	struct source_name name = {};

	if (source.mem_remote)
		add_word(&name, " ", "Remote");
	if (hops_of(source) && hops_of(source) <= ARRAY_SIZE(distances))
		add_word(&name, " ", distances[hops_of(source) - 1]);
	add_word(&name, " ", levels[source.mem_lvl_num]);
	return name;
}

/* Kernels since 4.14 number the level. Before that it had a bit. */
struct source_name data_source_level(u64 bits)
{
	static const char *const words[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	union perf_mem_data_src source = fields_of(bits);
	bool numbered = source.mem_lvl_num && source.mem_lvl_num != PERF_MEM_LVLNUM_NA;

	return with_outcome(numbered ? numbered_level(source) :
				       name_bits(source.mem_lvl / PERF_MEM_LVL_L1, words),
			    source.mem_lvl & PERF_MEM_LVL_HIT, source.mem_lvl & PERF_MEM_LVL_MISS);
}

struct source_name data_source_snoop(u64 bits)
{
	static const char *const words[] = { "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
	union perf_mem_data_src source = fields_of(bits);

	return if_available(name_bits(source.mem_snoop >> 1 | source.mem_snoopx << 4, words));
}

struct source_name data_source_tlb(u64 bits)
{
	static const char *const words[] = { "L1", "L2", "Walker", "Fault", NULL };
	u32 tlb = fields_of(bits).mem_dtlb;

	return with_outcome(name_bits(tlb / PERF_MEM_TLB_L1, words), tlb & PERF_MEM_TLB_HIT,
			    tlb & PERF_MEM_TLB_MISS);
}

struct source_name data_source_lock(u64 bits)
{
	u32 lock = fields_of(bits).mem_lock;

	if (lock & PERF_MEM_LOCK_NA || !bits)
		return NOT_AVAILABLE;
	return lock ? (struct source_name){ "Yes" } : (struct source_name){ "No" };
}

struct source_name data_source_block(u64 bits)
{
	static const char *const words[] = { "Data", "Addr", NULL };

	return if_available(name_bits((bits >> PERF_MEM_BLK_SHIFT & 7) >> 1, words));
}

/* Arm says only that the line came from a peer's cache, and not whether it was modified there. */
enum access_role data_source_role(u64 bits)
{
	union perf_mem_data_src source = fields_of(bits);

	if (!(source.mem_op & PERF_MEM_OP_LOAD))
		return source.mem_op & PERF_MEM_OP_STORE ? ACCESS_STORE : ACCESS_OTHER;
	if (!(source.mem_snoop & PERF_MEM_SNOOP_HITM || source.mem_snoopx & PERF_MEM_SNOOPX_PEER))
		return ACCESS_LOAD;
	if (source.mem_lvl & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
	    (source.mem_remote && hops_of(source) != PERF_MEM_HOPS_0))
		return ACCESS_REMOTE_HITM;
	return ACCESS_LOCAL_HITM;
}

bool data_source_writes(u64 bits)
{
	return fields_of(bits).mem_op & PERF_MEM_OP_STORE ||
	       fields_of(bits).mem_lock & PERF_MEM_LOCK_LOCKED;
}
