/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds programs, and runs the system's administration programs. */
#ifndef WPLAT_UTIL_PROGRAM_H
#define WPLAT_UTIL_PROGRAM_H

#include "util/base.h"

/*
 * All that /sbin/@args[0] printed, on both streams, when run with an empty environment. The caller
 * frees it. Returns NULL and sets errno if it could not be run.
 */
char *program_output(char *const args[]);
/* The file that execvp() would run, for the caller to free, or NULL. */
char *program_find(const char *word);

#endif
