/* SPDX-License-Identifier: GPL-2.0-only */
/* Which names, and which rows of a table, hold some text. Case is ignored. */
#ifndef WPLAT_ANALYSIS_PROFILE_SEARCH_H
#define WPLAT_ANALYSIS_PROFILE_SEARCH_H

#include "analysis/profile/stack_table.h"

struct search {
	const struct stack_table *stacks;
	const char *text;
	byte_vec verdicts; /* by name */
	bool *in_stack;
};

void search_deinit(struct search *search);
bool search_finds_name(struct search *search, u32 name);
/* A process or thread is found by its id, or by @comm. */
bool search_finds_value(struct search *search, enum key key, u32 value, u32 comm);
/* In the value of any key, with those of code taken at the frame of @stack. */
bool search_finds_row(struct search *search, u32 row, u32 stack);
/* In the same at any frame, or in any function along its stack. */
bool search_finds_stack(struct search *search, u32 row);

#endif
