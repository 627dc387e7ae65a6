/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions sorted by address. */
#ifndef WPLAT_SYMBOLS_TABLE_H
#define WPLAT_SYMBOLS_TABLE_H

#include "util/base.h"

struct function {
	u64 start;
	u32 size;
	u32 name;  /* an offset into the table's names */
	u32 rank;  /* among aliases, the lowest wins */
	u32 owner; /* for the caller: which kernel module, say */
};

/* All zeros is an empty table. */
struct function_table {
	VEC(struct function) functions;
	byte_vec names;
};

void function_table_add(struct function_table *table, struct function function, const char *name,
			size_t name_length);
/* Only orders them. Aliases stay, in the order in which they were added. */
void function_table_order(struct function_table *table);
/* In a table that is in order, keeps the best of each function's aliases. */
void function_table_drop_aliases(struct function_table *table);
/* Does both. Call it after the last addition, before any search. */
void function_table_sort(struct function_table *table);
/* Adds to a table that is sorted, and leaves it so. */
void function_table_insert(struct function_table *table, struct function function,
			   const char *name);
/* Only a function whose size covers @address: never a neighbour. */
const struct function *function_table_find(const struct function_table *table, u64 address);
/* Where the first function above @address starts, or ~0. */
u64 function_table_next(const struct function_table *table, u64 address);
void function_table_deinit(struct function_table *table);

/* Whether @function, which may be NULL, is one of this table's. */
static inline bool function_table_holds(const struct function_table *table,
					const struct function *function)
{
	return function && (size_t)function - (size_t)table->functions.at <
				   table->functions.count * sizeof(*function);
}

static inline const char *function_name(const struct function_table *table,
					const struct function *function)
{
	return (const char *)table->names.at + function->name;
}

#endif
