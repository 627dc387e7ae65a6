/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock that a local file's times come from: a coarse CLOCK_REALTIME, in nanoseconds. */
#ifndef WPLAT_CAPTURE_INFER_FILE_CLOCK_H
#define WPLAT_CAPTURE_INFER_FILE_CLOCK_H

#include "util/base.h"

s64 file_clock_now(void);
/* How much too early a file's times can be. They are never late. */
s64 file_clock_lag(void);
/* What to add to a recording's time to get this clock's. It moves when the date is set. */
s64 file_clock_offset(void);

#endif
