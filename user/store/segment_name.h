/* SPDX-License-Identifier: GPL-2.0-only */
/* The names in a folder that record --retain writes. docs/format.md describes them. */
#ifndef WPLAT_STORE_SEGMENT_NAME_H
#define WPLAT_STORE_SEGMENT_NAME_H

#include <time.h>

#include "util/base.h"

#define SEGMENT_SUFFIX ".wplat"

/* What only a segment's records have, as flags of a task event and of a wait. */
#define TASK_REPEATED (1U << 5) /* an earlier segment had it first */
#define WAIT_GAP_CUT (1U << 3)	/* its gap began in an earlier segment */

/* @recorded_ms is how much the folder had recorded by then, so names sort in the order of time. */
char *segment_name_format(u64 recorded_ms, time_t date, const char *suffix);
/* Returns what follows the number and the date, or NULL if @name does not begin with them. */
const char *segment_name_parse(const char *name, u64 *recorded_ms);
bool segment_name_is_valid(const char *name);

#endif
