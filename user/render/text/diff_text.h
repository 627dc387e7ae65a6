/* SPDX-License-Identifier: GPL-2.0-only */
/* A diff as tables. */
#ifndef WPLAT_RENDER_TEXT_DIFF_TEXT_H
#define WPLAT_RENDER_TEXT_DIFF_TEXT_H

#include <stdio.h>

#include "analysis/diff/diff.h"

void diff_text_write(FILE *out, const struct diff *diff);
/* The closing lines, if CPU time and elapsed time went opposite ways. */
void diff_text_put_trade(FILE *out, const struct diff *diff, const struct diff_scope *scope);

#endif
