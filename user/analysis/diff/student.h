/* SPDX-License-Identifier: GPL-2.0-only */
/* Student's t distribution. */
#ifndef WPLAT_ANALYSIS_DIFF_STUDENT_H
#define WPLAT_ANALYSIS_DIFF_STUDENT_H

#include "util/base.h"

/* The value that t exceeds with the probability @tail, which is above 0 and at most 0.25. */
double student_critical(double tail, u32 freedom);

#endif
