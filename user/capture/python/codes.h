/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One process's code objects. Their names never change, so they can be read after a sample, but an
 * object can be freed and another take its place. Each is therefore read again in each round.
 */
#ifndef WPLAT_CAPTURE_PYTHON_CODES_H
#define WPLAT_CAPTURE_PYTHON_CODES_H

#include "capture/python/heap.h"

struct code {
	u64 address;
	u64 id;	   /* as in a PYTHON_CODE record; 0 for no code */
	u64 start; /* of its bytecode */
	u64 end;
};

/* All zeros but for the heap is an empty set. */
struct codes {
	struct heap *heap;
	u32 round;
	VEC(struct known_code) known; /* by address */
	struct map published;	      /* by id */
	byte_vec records;	      /* PYTHON_CODE, for the caller to take */
};

/* A round reads for the samples that were taken since the one before. */
void codes_begin_round(struct codes *codes);
/* The code that was at @address for all those samples. */
struct code codes_at(struct codes *codes, u64 address);
/* The code that is there now. */
struct code codes_now_at(struct codes *codes, u64 address);
/*
 * From 3.11 on: the code that held @instruction for those samples. If none is known, one is looked
 * for up to @reach bytes before it.
 */
struct code codes_around(struct codes *codes, u64 instruction, u32 reach);
bool codes_are_known_at(const struct codes *codes, u64 address);
/* Before 3.11: looks for the class of a method that is running in @frame. */
void codes_qualify(struct codes *codes, struct code code, u64 frame);
void codes_deinit(struct codes *codes);

/* The pointer may be just before the first instruction, or just past the last. */
static inline bool code_holds(struct code code, u64 instruction)
{
	return code.id && instruction + 2 >= code.start && instruction <= code.end;
}

#endif
