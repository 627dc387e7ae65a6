/* SPDX-License-Identifier: GPL-2.0-only */
/* A diff as tables. */
#ifndef WPLAT_RENDER_TEXT_DIFF_TEXT_H
#define WPLAT_RENDER_TEXT_DIFF_TEXT_H

#include <stdio.h>

#include "analysis/diff/diff.h"

void diff_text_write(FILE *out, const struct diff *diff);

#endif
