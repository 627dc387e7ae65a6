/* SPDX-License-Identifier: GPL-2.0-only */
/* A library that is mapped straight from an archive, in which it starts on a page and is not packed. */
#ifndef WPLAT_SYMBOLS_EMBEDDED_H
#define WPLAT_SYMBOLS_EMBEDDED_H

#include "util/base.h"

/* Where the library whose code is mapped from @offset starts in the file, or 0. */
u64 embedded_find(int fd, u64 offset);
/* A descriptor of a copy of the library at @start, or -1. */
int embedded_extract(int fd, u64 start);

#endif
