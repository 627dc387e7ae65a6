/* SPDX-License-Identifier: GPL-2.0-only */
/* A scope's idle time, or all its threads' sleep, added up by who waited and why. */
#ifndef WPLAT_ANALYSIS_WAITS_H
#define WPLAT_ANALYSIS_WAITS_H

#include "analysis/causes.h"
#include "analysis/measure.h"
#include "analysis/selection.h"

#define WAIT_NO_NAME (~0U)

struct wait_key {
	u32 place; /* of its scope in the selection */
	u32 comm;  /* a name, as is the next; NAME_IDLE where no thread ended the gap */
	u32 waker;
	u32 cause;
	u32 stack;
};

struct wait_row {
	struct wait_key key;
	struct measure measure;
};

struct wait_options {
	bool stacks;
	bool blocked; /* each thread's sleep, whether or not the scope was idle */
	double percent_limit;
};

/* By scope, and then the longest first. Without a limit, a scope's add up to its idle time. */
typedef VEC(struct wait_row) wait_row_vec;

void waits_find(struct selection *selection, const struct wait_options *options,
		wait_row_vec *rows);

#endif
