/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds every call of a function, so that its end can be seen where it comes back to. */
#ifndef WPLAT_CAPTURE_PROBES_CALLERS_H
#define WPLAT_CAPTURE_PROBES_CALLERS_H

#include "capture/probes/code_file.h"

#define MAX_CALLS 256

/*
 * Adds the address of the instruction after each call of the function at @entry. Returns false if
 * there may be any other way into it, or if one of those takes no probe.
 */
bool callers_find(struct code_file *file, u64 entry, u64_vec *after_calls);

#endif
