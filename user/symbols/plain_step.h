/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Nearly every frame on x86-64 is plain: it ends at a fixed distance from the stack pointer or the
 * frame pointer, with its return address last. A walk through such frames needs no other register.
 */
#ifndef WPLAT_SYMBOLS_PLAIN_STEP_H
#define WPLAT_SYMBOLS_PLAIN_STEP_H

#include "symbols/cfi.h"

#define PLAIN_SIZE_BITS 15
#define PLAIN_SLOT_BITS 6

enum plain_kind {
	PLAIN_NONE, /* it takes cfi_rule() to tell */
	PLAIN_OUTERMOST,
	PLAIN_FROM_SP,
	PLAIN_FROM_FP,
};

struct plain_step {
	enum plain_kind kind;
	u32 size;    /* in words, from that register to the frame's end; fits PLAIN_SIZE_BITS */
	u32 fp_slot; /* in words back from there, or 0 if it is not saved; fits PLAIN_SLOT_BITS */
};

/* Any but PLAIN_NONE agrees with cfi_rule(), which costs ten times as much. Nothing is cached. */
struct plain_step plain_step_at(struct cfi *cfi, u64 address);

#endif
