/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison of several runs a side, for a terminal. */
#ifndef WPLAT_RENDER_TEXT_GATE_TEXT_H
#define WPLAT_RENDER_TEXT_GATE_TEXT_H

#include <stdio.h>

#include "analysis/diff/gate.h"

void gate_text_write(FILE *out, const struct gate *gate);

#endif
