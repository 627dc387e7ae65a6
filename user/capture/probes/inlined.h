/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the compiler has copied a function into its callers, which no probe on it can see. */
#ifndef WPLAT_CAPTURE_PROBES_INLINED_H
#define WPLAT_CAPTURE_PROBES_INLINED_H

#include "capture/probes/code_file.h"

/*
 * The functions that @typed was inlined into, with commas between them, or NULL. It gives up after
 * @patience_ns. It starts with the unit that covers @address, if any. The caller frees it.
 */
char *inlined_into(struct code_file *file, const char *typed, u64 address, u64 patience_ns);

#endif
