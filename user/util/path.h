/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths, worked on as text: the files need not exist. */
#ifndef WPLAT_UTIL_PATH_H
#define WPLAT_UTIL_PATH_H

#include "util/base.h"

/* The caller frees what these return. */

/* @path as seen from @folder, without its "." and ".." parts. An empty @folder is unknown. */
char *path_resolve(const char *folder, const char *path);
/* How to reach a resolved path from a resolved @base, unless that is far from it. */
char *path_relative(const char *base, const char *path);

#endif
