/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of a source file. */
#ifndef WPLAT_SYMBOLS_SOURCE_H
#define WPLAT_SYMBOLS_SOURCE_H

#include <time.h>

#include "util/base.h"

struct source_file {
	char *path; /* as the compiler had it */
	char *text; /* NULL if it was not found */
	VEC(const char *) lines;
	time_t changed;
};

/*
 * A relative @path starts from @folder. Under @prefix, unless that is NULL, the longest end of the
 * path that exists is taken first.
 */
void source_file_init(struct source_file *file, const char *folder, const char *path,
		      const char *prefix);
void source_file_deinit(struct source_file *file);

/* Lines count from 1. NULL if there is no such line. */
static inline const char *source_file_line(const struct source_file *file, u32 number)
{
	return number && number <= file->lines.count ? file->lines.at[number - 1] : NULL;
}

#endif
