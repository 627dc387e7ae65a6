/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one aggregation: a row for each scope, source and combination of keys, with its costs. Rows
 * are numbered in the order of first sight.
 */
#ifndef WPLAT_ANALYSIS_QUERY_TABLE_H
#define WPLAT_ANALYSIS_QUERY_TABLE_H

#include "analysis/query/query.h"

/* What the rows that differ only in their code have in common. */
struct table_group {
	struct sample_labels labels; /* of a sample from its latest account */
};

struct table_row {
	u32 group;
	u32 code; /* a stack that has its values; or, with the top bit, the name that stands in */
};

struct table {
	struct names *names;
	struct key_list keys;
	VEC(struct table_group) groups;
	VEC(struct table_row) rows;
	struct cost_array costs;
	struct interner group_values; /* a place, a source, and a value or 0 for each key */

	/* Only for adding to it. */
	enum key_level label_level;
	bool by_code, by_function, by_stack;
	struct map index; /* from a group and a code to a row + 1 */
	struct interner code_values;
	u32_vec codes;		      /* by their values */
	bool by_symbol;		      /* the frames of one symbol have the same values */
	struct code_memo *code_memos; /* by symbol, or else by frame */
	u32 *first_row_of_stack; /* + 1, in a table by stack. Those rows are not in the index. */
	struct sample_labels latest;
	u32 latest_group; /* + 1 */
	struct group_memo *group_memos;
};

/* Runs the query. Nothing can be added afterwards. */
void table_init_from(struct table *table, struct selection *selection, const struct query *query);
/* An empty one, to be filled from another table's rows. */
void table_init(struct table *table, struct names *names, const struct key_list *keys, u32 metrics);
void table_deinit(struct table *table);

/* Finds or adds the row. Keys of code are taken at the stack's innermost frame, inlined or not. */
u32 table_row_at(struct table *table, const struct sample_labels *labels, u32 stack, u32 stand_in);
/* Adds a row of a table whose keys tell at least as much apart. Returns where it went. */
u32 table_add_row(struct table *table, const struct table *from, u32 row);
/* Frees what is needed only for adding. */
void table_seal(struct table *table);

/* The value of the key at @column. One of code is taken at the frame of @stack. */
u32 table_value_at(const struct table *table, u32 row, size_t column, u32 stack);

#define TABLE_NO_STACK (1U << 31)

static inline const struct sample_labels *table_labels(const struct table *table, u32 row)
{
	return &table->groups.at[table->rows.at[row].group].labels;
}

/* 0 if it has none. */
static inline u32 table_stack(const struct table *table, u32 row)
{
	return table->rows.at[row].code & TABLE_NO_STACK ? 0 : table->rows.at[row].code;
}

/* For a row without a stack. */
static inline u32 table_stand_in(const struct table *table, u32 row)
{
	return table->rows.at[row].code & ~TABLE_NO_STACK;
}

static inline u32 table_value(const struct table *table, u32 row, size_t column)
{
	return table_value_at(table, row, column, table_stack(table, row));
}

static inline struct costs table_costs(const struct table *table, u32 row)
{
	return cost_array_get(&table->costs, row);
}

/* The name under which a thread of the row was last seen. */
u32 table_comm(const struct table *table, u32 row);

static inline u64 labels_opened(const struct sample_labels *labels)
{
	return labels->account ? labels->account->label.opened : 0;
}

#endif
