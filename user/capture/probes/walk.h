/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows a function's code from its entries to every place where it may end. */
#ifndef WPLAT_CAPTURE_PROBES_WALK_H
#define WPLAT_CAPTURE_PROBES_WALK_H

#include "capture/probes/code_file.h"
#include "capture/probes/instructions.h"
#include "util/error.h"

#define MAX_FUNCTION_BYTES (4 << 20)
#define MAX_PARTS 256

/* A function, a cold part of it, or a function that it jumps to. */
struct part {
	u64 start;
	u64 end;
	instruction_vec instructions;
	bool own; /* it runs only after one of the entries */
	/* It has a call or an indirect jump, so a catch block or a case may lead to any of it. */
	bool open;
	bool swept;
};

/* A return, or a jump to code that cannot be followed. */
struct exit {
	struct instruction instruction;
	bool own;
};

struct walk {
	struct code_file *file;
	bool go;
	VEC(struct part *) parts;
	u64 bytes;
	u64_vec pending;
	VEC(struct exit) exits;
	struct map jumped_to; /* by address */
	struct error *error;
};

/* Returns the instructions from @address to the end of its part, or NULL after setting ->error. */
const struct instruction *walk_enter(struct walk *walk, u64 address, size_t *count);
/* Finds the exits of all that has been entered. It may set ->error. */
void walk_finish(struct walk *walk);
void walk_deinit(struct walk *walk);
/* Decodes the whole function that covers @address. NULL if there is none, or that fails. */
struct part *part_create(struct code_file *file, u64 address);
void part_destroy(struct part *part);
/* NULL unless an instruction starts there. */
struct instruction *part_find(const struct part *part, u64 address);

#endif
