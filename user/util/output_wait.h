/* SPDX-License-Identifier: GPL-2.0-only */
/* Marks the calls that open or write an output, so that another thread can see them hang. */
#ifndef WPLAT_UTIL_OUTPUT_WAIT_H
#define WPLAT_UTIL_OUTPUT_WAIT_H

#include "util/base.h"

void output_wait_begin(void);
void output_wait_end(void);
/* How long it is since such a call began or returned, or 0 if none is under way. */
u64 output_wait_ns(void);
/* file_write_all(), marked piece by piece so that a slow reader does not look like a hung one. */
int output_write_all(int fd, const void *data, size_t size);

#endif
