/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel functions in which a thread is held back for its use of memory or I/O. */
#ifndef WPLAT_CAPTURE_BASE_THROTTLES_H
#define WPLAT_CAPTURE_BASE_THROTTLES_H

#include "store/format.h"

struct throttle {
	const char *function;
	enum wait_object_kind kind;
	const char *name;
};

/* Returns the number, from 1, of the throttle that a kernel function is part of; or 0. */
u32 throttle_find(const char *function);
const struct throttle *throttle_get(u32 number);

#endif
