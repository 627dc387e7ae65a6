/* SPDX-License-Identifier: GPL-2.0-only */
/* Which generated code lay where, and when. */
#ifndef WPLAT_SYMBOLS_JIT_TABLE_H
#define WPLAT_SYMBOLS_JIT_TABLE_H

#include "util/map.h"

#define JIT_FOREVER (~0ULL)
/* A table takes no more code once it is about this large. */
#define JIT_TABLE_MAX_BYTES (256ULL << 20)

/* The source of the code from ->offset up to the next line's. */
struct jit_line {
	u32 offset;
	u32 file; /* one of the table's texts */
	u32 line;
};

struct jit_code {
	u64 start;
	u64 from;  /* when it got there */
	u64 until; /* when it was found to have gone, or JIT_FOREVER */
	u32 size;
	u32 name; /* one of the table's texts, as the runtime wrote it */
	u32 first_line;
	u32 nr_lines;
	u32 older; /* 1 + the index of the one before it in its bucket */
};

/* All zeros is an empty table. */
struct jit_table {
	VEC(struct jit_code) codes; /* in the order of their listing */
	VEC(struct jit_line) lines;
	struct interner texts;
	struct map buckets; /* by size class and address: 1 + the index of the newest there */
	u32 classes;	    /* a bit for each that is in use */
};

/* What an address held at some time. Either may be NULL. They move when code is added. */
struct jit_match {
	struct jit_code *code;
	struct jit_code *next; /* the first to be listed there afterwards */
};

void jit_table_deinit(struct jit_table *table);
bool jit_table_is_full(const struct jit_table *table);
/* It replaces what it overlaps, apart from a larger function that it lies strictly inside. */
void jit_table_add(struct jit_table *table, struct jit_code code);
/* As jit_table_add(), but if the same code was the last to be listed there, that one lives on. */
void jit_table_relist(struct jit_table *table, struct jit_code code);
/* All that is there has gone at @time, unless it is listed again. */
void jit_table_retire(struct jit_table *table, u64 time);
struct jit_match jit_table_find(const struct jit_table *table, u64 address, u64 time);
/* NULL if the code has no lines. */
const struct jit_line *jit_table_line(const struct jit_table *table, const struct jit_code *code,
				      u64 address);

#endif
