/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys: the ways of telling samples apart. Each is a row of the table in keys.c. */
#ifndef WPLAT_ANALYSIS_QUERY_KEYS_H
#define WPLAT_ANALYSIS_QUERY_KEYS_H

#include "analysis/query/weighted_sample.h"

#define MAX_KEYS 32 /* in a list */

/* Only a key that other code asks for by name needs to be here. */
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
	KEY_REACH,
	KEY_RUN,
	KEY_PROCESS,
	KEY_CAUSE,
	KEY_WAKER,
	KEY_SYSCALL,
	KEY_OBJECT,
	KEY_HOLDER,
	KEY_BEHIND,
	KEY_BLAMED,
	KEY_DELAY,
	KEY_SYMBOL,
	KEY_FRAME,
	KEY_STACK,
	KEY_SYMBOL_FROM,
	KEY_SYMBOL_TO,
	KEY_SRCLINE_FROM,
	KEY_MEMORY_LEVEL,
	KEY_DATA_SYMBOL,
	KEY_DATA_OBJECT,
	KEY_CACHE_LINE,
	KEY_LINE_OFFSET,
	KEY_INSTRUCTION,
	KEY_ACCESS_ROLE,
	KEY_ACCESS_WRITES,
};

enum key_level {
	KEY_OF_THREAD, /* all of an account has one value, so its times are exact */
	KEY_OF_SAMPLE,
	KEY_OF_CODE, /* it has a value at each frame of a stack */
};

struct key_info {
	const char *name; /* as it is typed and in JSON; NULL for one that users do not see */
	const char *title;
	enum key_level level;
	u32 (*of_labels)(struct names *names, const struct sample_labels *labels);
	u32 (*of_frame)(struct names *names, u32 frame); /* in its place, for a key of code */
	const char *alias;				 /* perf's other spelling */
	bool numeric;					 /* otherwise its values are ids of names */
	bool with_comm;		     /* a table shows it beside the thread's name */
	bool needs_details;	     /* of the recording */
	bool local;		     /* its values mean nothing in another recording */
	bool of_waits;		     /* only a wait has a value */
	bool also_of_waits;	     /* a wait has one, as a sample does */
	enum hardware_kind hardware; /* only a recording of that kind has values */
};

extern const struct key_info key_infos[];
extern const enum key nr_key_infos;

/* Whether a user can sort a table of waits by it, or else one of time on a CPU. */
static inline bool key_is_offered(const struct key_info *key, bool for_waits)
{
	return key->name && !key->hardware &&
	       (for_waits ? key->of_waits || key->also_of_waits || key->level == KEY_OF_THREAD :
			    !key->of_waits);
}

struct key_list {
	enum key at[MAX_KEYS];
	size_t count;
};

/* nr_key_infos if there is none of that name. */
enum key key_find(const char *name);
/* Adds the keys in a list with commas or spaces. */
struct error *key_list_parse(struct key_list *keys, const char *text);
/* The same for a table of waits, which takes the keys of threads and of waits. */
struct error *key_list_parse_for_waits(struct key_list *keys, const char *text);
/* A key that is there already is passed over. */
void key_list_add(struct key_list *keys, enum key key);
bool key_list_has(const struct key_list *keys, enum key key);
/* The highest among the first @count. */
enum key_level key_list_level(const struct key_list *keys, size_t count);
bool key_list_needs_details(const struct key_list *keys);
bool key_list_is_by_function(const struct key_list *keys);
/*
 * The part of @stack whose innermost frame owns its time. That is the function that is really
 * there, and not one inlined into it, unless lines are asked for.
 */
u32 key_list_own_stack(const struct key_list *keys, const struct recording *rec, u32 stack);
u32 key_value(struct names *names, enum key key, const struct weighted_sample *sample);

static inline bool key_list_has_code(const struct key_list *keys)
{
	return key_list_level(keys, keys->count) == KEY_OF_CODE;
}

/* For a key of code: its value at the stack's innermost frame, inlined or not. */
static inline u32 key_frame_value(struct names *names, enum key key, u32 stack)
{
	return key_infos[key].of_frame(names, names->rec->stacks.at[stack].frame);
}

static inline u32 stack_without_inlined(const struct recording *rec, u32 stack)
{
	while (rec->frames.at[rec->stacks.at[stack].frame].flags & FRAME_INLINED &&
	       rec->stacks.at[stack].caller)
		stack = rec->stacks.at[stack].caller;
	return stack;
}

#endif
