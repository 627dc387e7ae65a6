/* SPDX-License-Identifier: GPL-2.0-only */
/* What a counter says of one event in one scope, and how a recording keeps that. */
#ifndef WPLAT_STORE_COUNTS_H
#define WPLAT_STORE_COUNTS_H

#include "store/recording.h"

#define COUNT_INFO_KEY "count"
#define COUNT_ALL_SCOPES (~0U) /* the scopes of a split target cannot be counted apart */

/* Recordings hold these numbers. */
enum count_state {
	COUNT_VALID,
	COUNT_NOT_COUNTED,
	COUNT_NOT_SUPPORTED,
	COUNT_NOT_PERMITTED,
	NR_COUNT_STATES
};

struct count {
	const char *event;
	u32 scope;
	enum count_state state;
	bool is_time;
	bool never_zero; /* so a zero means that the counter is a dummy */
	u64 value;
	u64 enabled_ns;
	u64 running_ns; /* less, if events took turns on the hardware */
};

typedef VEC(struct count) count_vec;

/* The value of an info record. The caller frees it. */
char *count_encode(const struct count *count);
/* The events' names belong to the recording. */
void counts_of_recording(const struct recording *rec, count_vec *counts);

#endif
