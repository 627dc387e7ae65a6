/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table that Go's runtime keeps for its own tracebacks, .gopclntab, from Go 1.16 on. Stripping
 * leaves it. It has names, lines, inlined calls and the size of each frame.
 */
#ifndef WPLAT_SYMBOLS_GO_TABLE_H
#define WPLAT_SYMBOLS_GO_TABLE_H

#include "symbols/image.h"
#include "symbols/place.h"

/* All zeros is a binary with no Go in it. */
struct go_table {
	struct image image;
	const struct go_layout *layout;
	size_t count;	 /* of functions */
	u32 quantum;	 /* instructions are a multiple of this long */
	u64 text;	 /* what functions' addresses count from */
	u64 records;	 /* the address of the functions' index, which their records follow */
	u64 inline_base; /* what the addresses of inline trees count from */
	bool has_inlines;
	struct cursor names;
	struct cursor units; /* for each compilation unit, the offsets of its files' names */
	struct cursor files;
	struct cursor values; /* tables that give a number for each instruction */
	struct map frames;    /* by address: what go_table_frame() has answered */
};

struct go_function {
	const char *name;
	u64 start;
	u32 size;
};

enum go_frame_kind {
	GO_FRAME_NONE, /* it is not Go's code */
	GO_FRAME_PLAIN,
	GO_FRAME_INJECTED,  /* a signal handler faked the call, from any instruction */
	GO_FRAME_SWITCHING, /* it may have moved to another stack than its caller's */
	GO_FRAME_OUTERMOST,
};

struct go_frame {
	enum go_frame_kind kind;
	u32 size; /* how far the stack pointer has moved since the function was entered */
};

/* A quick test, by the sections' names. */
bool go_table_is_likely(Elf *elf);
/* @elf must outlive it, and needs its file only now. */
void go_table_init(struct go_table *table, Elf *elf);
void go_table_deinit(struct go_table *table);
/* @index is below ->count. These two return false if there is no such function. */
bool go_table_function(struct go_table *table, size_t index, struct go_function *function);
bool go_table_find(struct go_table *table, u64 address, struct go_function *function);
/* As lines_find(). Returns false, and leaves @places alone, if it has no line for @address. */
bool go_table_places(struct go_table *table, u64 address, source_place_vec *places);
struct go_frame go_table_frame(struct go_table *table, u64 address);

#endif
