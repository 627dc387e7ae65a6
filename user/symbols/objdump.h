/* SPDX-License-Identifier: GPL-2.0-only */
/* Has binutils' objdump turn code into text. */
#ifndef WPLAT_SYMBOLS_OBJDUMP_H
#define WPLAT_SYMBOLS_OBJDUMP_H

#include "util/error.h"

struct objdump_options {
	const char *program; /* NULL for objdump */
	const char *style;   /* for its -M, or NULL */
};

typedef void instruction_visitor(u64 address, const char *text, void *context);

/* Visits the instructions of an open file from @start up to @end. */
struct error *objdump_run(const struct objdump_options *options, int fd, u64 start, u64 end,
			  instruction_visitor *visit, void *context);

#endif
