/* SPDX-License-Identifier: GPL-2.0-only */
/* What a stack says in the program's own terms, past the kernel and the runtime's libraries. */
#ifndef WPLAT_ANALYSIS_SERVICE_CALL_SITES_H
#define WPLAT_ANALYSIS_SERVICE_CALL_SITES_H

#include "analysis/model/names.h"

/* Names, or NAME_UNKNOWN. */
struct call_site {
	u32 function;
	u32 caller;
};

/* A function that tells what a thread inside it is held up by, where no wait object does. */
struct landmark {
	const char *function;
	enum wait_object_kind kind;
	const char *object;
};

struct call_sites {
	struct names *names;
	struct stack_summary *of_stack;
};

void call_sites_init(struct call_sites *sites, struct names *names);
void call_sites_deinit(struct call_sites *sites);

/* Whether it has a name, and is neither the kernel's nor a runtime library's. */
bool call_sites_is_of_program(const struct recording *rec, const struct symbol *symbol);
/* The innermost two functions of the program that have names. */
struct call_site call_sites_find(const struct call_sites *sites, u32 stack);
/* The outermost, which for a thread is the one that it was started with. */
u32 call_sites_entry(const struct call_sites *sites, u32 stack);
/* The outermost on the stack, or NULL. */
const struct landmark *call_sites_landmark(const struct call_sites *sites, u32 stack);

#endif
