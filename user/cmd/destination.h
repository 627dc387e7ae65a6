/* SPDX-License-Identifier: GPL-2.0-only */
/* Where an export goes. A file is replaced only once its successor is whole. */
#ifndef WPLAT_CMD_DESTINATION_H
#define WPLAT_CMD_DESTINATION_H

#include <stdio.h>

#include "util/error.h"

struct destination {
	FILE *file;
	const char *path; /* as typed */
	char *target;	  /* the file to replace, past any symbolic link; NULL for a stream */
};

/* Fails if @path is @input. destination_open() checks one input itself. */
struct error *destination_check(const char *path, const char *input);
/*
 * Only one may be open at a time. "-" is standard output as @path, and standard input as @input,
 * the file that must not be written to.
 */
struct error *destination_open(struct destination *destination, const char *path,
			       const char *input);
/* If any write has failed, it leaves the earlier file as it was. */
struct error *destination_close(struct destination *destination);
/* Leaves the previous file in place, for a caller that is about to exit. */
void destination_abandon(struct destination *destination);

#endif
