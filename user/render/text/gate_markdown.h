/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison of several runs a side, in GitHub's Markdown, short enough for a comment. */
#ifndef WPLAT_RENDER_TEXT_GATE_MARKDOWN_H
#define WPLAT_RENDER_TEXT_GATE_MARKDOWN_H

#include <stdio.h>

#include "analysis/diff/gate.h"

#define MARKDOWN_MAX_ROWS 15 /* for the gate's ->max_rows */

void gate_markdown_write(FILE *out, const struct gate *gate);

#endif
