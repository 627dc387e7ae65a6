/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes of each kind of span cost, from the sort of instruction that each is on. */
#ifndef WPLAT_CAPTURE_BASE_SPAN_COSTS_H
#define WPLAT_CAPTURE_BASE_SPAN_COSTS_H

#include "capture/base/batch.h"

struct probe_set;

/* How the kernel gets past the instruction under a breakpoint. A step takes a second trap. */
enum hit_sort {
	HIT_EMULATED,
	HIT_STEPPED,
	HIT_RETURN,
	NR_HIT_SORTS
};

/* All zeros is one in which nothing is known. */
struct span_costs {
	u32 hit_ns[NR_HIT_SORTS];
	u32 kernel_ns[2]; /* of a call in the kernel: the part in its length, and the rest */
	struct span_ends {
		u32 begin_ns;
		u32 end_ns;
		bool one_hit;  /* it begins and ends on one instruction */
		bool is_empty; /* it is a function with nothing but its return */
		bool changed;
	} kinds[WPLAT_MAX_SPANS];
};

/* A function with one instruction of each sort, in their order, and where each of them starts. */
extern const u8 hit_sorts_code[];
extern const u8 hit_sorts_offsets[NR_HIT_SORTS + 1];

/* For a set that the engine has taken. */
void span_costs_note(struct span_costs *costs, const struct probe_set *set);
/* Adds a record for each cost that has changed. */
void span_costs_flush(struct span_costs *costs, byte_vec *batch);

#endif
