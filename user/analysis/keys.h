/* SPDX-License-Identifier: GPL-2.0-only */
/* The sort keys: the ways of telling slices apart. */
#ifndef WPLAT_ANALYSIS_KEYS_H
#define WPLAT_ANALYSIS_KEYS_H

#include "analysis/names.h"

enum key {
	KEY_COMM,
	KEY_PID,
	KEY_TID,
	KEY_DSO,
	KEY_SYM,
	KEY_SRCLINE,
	KEY_CPU,
	KEY_CGROUP,
	KEY_PARALLELISM,
	KEY_STEP,
	KEY_TIME,
	NR_KEYS
};

struct key_info {
	const char *name;
	const char *alias; /* perf's other spelling, or NULL */
	const char *title;
	bool numeric; /* otherwise its values are ids of names */
	bool exact;   /* it does not depend on samples */
	bool of_code; /* it has a value at each frame of a stack */
};

extern const struct key_info key_infos[NR_KEYS];

struct key_list {
	enum key at[NR_KEYS];
	size_t count;
};

/* Adds the keys in a list with commas or spaces. One that is there already is passed over. */
struct error *key_list_parse(struct key_list *keys, const char *text);
bool key_list_has(const struct key_list *keys, enum key key);
bool key_list_has_code(const struct key_list *keys);
bool key_list_is_by_function(const struct key_list *keys);
/*
 * The part of @stack whose innermost frame owns its time. That is the function that is really
 * there, and not one inlined into it, unless lines are asked for.
 */
u32 key_list_own_stack(const struct key_list *keys, const struct recording *rec, u32 stack);
u32 key_value(struct names *names, enum key key, const struct slice *slice);
/* For a key of code: its value at the stack's innermost frame, inlined or not. */
u32 key_frame_value(struct names *names, enum key key, u32 stack);

static inline u32 stack_without_inlined(const struct recording *rec, u32 stack)
{
	while (rec->frames.at[rec->stacks.at[stack].frame].flags & FRAME_INLINED &&
	       rec->stacks.at[stack].caller)
		stack = rec->stacks.at[stack].caller;
	return stack;
}

#endif
