/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a recording for a view of spans. Of very many waits, it keeps only those that matter. */
#ifndef WPLAT_CMD_SPAN_INPUT_H
#define WPLAT_CMD_SPAN_INPUT_H

#include "analysis/spans/coverage.h"
#include "cmd/input.h"

/* As input_open() with details. If it returns false, waits are missing until it is read again. */
bool span_input_open(struct input *input);
void span_input_read_again(struct input *input, struct span_coverage *coverage);
/* As input_open() with details, for a view that needs no waits outside a filter's spans. */
void span_input_open_filtered(struct input *input);

#endif
