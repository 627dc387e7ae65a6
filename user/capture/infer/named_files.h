/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a command line names, and what it says that it will do with each. */
#ifndef WPLAT_CAPTURE_INFER_NAMED_FILES_H
#define WPLAT_CAPTURE_INFER_NAMED_FILES_H

#include "capture/infer/words.h"

#define MAX_NAMED_FILES 65536 /* for one process */

/* With neither of the first two, only the file's times can tell. */
#define NAMED_INPUT (1U << 0)
#define NAMED_OUTPUT (1U << 1)
#define NAMED_DEPFILE (1U << 2) /* an output that lists inputs */
#define NAMED_LISTED (1U << 3)	/* an input from a list, such as many programs share */

struct named_file {
	char *path;   /* absolute. There may be no such file. */
	char *folder; /* for a depfile: what its paths are relative to, or NULL */
	u32 role;
	u64 since; /* when the program that names it started */
};

typedef VEC(struct named_file) named_file_vec;

void named_files_add(named_file_vec *files, const word_list *words, struct launch launch);
void named_files_deinit(named_file_vec *files);

#endif
