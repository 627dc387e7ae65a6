/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a kernel function: by asking the module, or else in /proc/kallsyms. */
#ifndef WPLAT_CAPTURE_RECORDER_KERNEL_NAMES_H
#define WPLAT_CAPTURE_RECORDER_KERNEL_NAMES_H

#include "capture/module/link.h"
#include "symbols/kernel.h"

struct kernel_names {
	const struct kernel_source *past; /* NULL if the samples are from this boot */
	enum {
		KERNEL_UNTRIED,
		KERNEL_ASKED,
		KERNEL_LISTED
	} way;
	struct module_link link;
	char *answer;
	struct function_table answers; /* only of the kernel proper, since modules come and go */
	struct kernel_symbols list;
};

/* The strings last until the next search. */
struct kernel_function {
	const char *name;  /* NULL if there is none; ->start is then the address itself */
	const char *owner; /* [kernel], or a [module] */
	u64 start;
};

/* Returns false if the kernel hides all its names. */
bool kernel_names_find(struct kernel_names *names, u64 address, struct kernel_function *found);
void kernel_names_deinit(struct kernel_names *names);

#endif
