/* SPDX-License-Identifier: GPL-2.0-only */
/* Machine code, as far as the placing of probes must understand it. */
#ifndef WPLAT_CAPTURE_PROBES_INSTRUCTIONS_H
#define WPLAT_CAPTURE_PROBES_INSTRUCTIONS_H

#include "util/error.h"

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_JUMP,
	FLOW_BRANCH,   /* a jump under a condition */
	FLOW_SWITCH,   /* a jump through a table of offsets, within the function */
	FLOW_INDIRECT, /* any other jump through a register or memory */
	FLOW_TRAP,
};

struct instruction {
	u64 address;
	u64 target;    /* of a direct jump or call, or 0 */
	u64 reference; /* any other address that it names, or 0 */
	u64 constant; /* an address too, perhaps, in code that is always loaded at the same place */
	u8 size;
	u8 flow;
	bool probeable;	  /* every supported kernel takes a uprobe here, and runs it rightly */
	bool landing_pad; /* it only marks where a function begins */
	bool moves_stack;
	bool reached; /* for the caller */
};

typedef VEC(struct instruction) instruction_vec;

/* Says why nothing can be decoded, if that is so. */
struct error *instructions_check_decoder(void);
/* Decodes from the first byte on, and returns how many bytes were understood. */
size_t instructions_decode(instruction_vec *out, const u8 *code, size_t size, u64 address);
/* The DWARF number of the register that an integer argument arrives in, or -1. */
int argument_register(int argument, bool go);
/* A register as the assembler names it, without any %. Returns its DWARF number, or -1. */
int register_by_name(const char *name);

#endif
