/* SPDX-License-Identifier: GPL-2.0-only */
/* `wplat spans`, on a terminal. */
#ifndef WPLAT_RENDER_TEXT_SPANS_TEXT_H
#define WPLAT_RENDER_TEXT_SPANS_TEXT_H

#include <stdio.h>

#include "analysis/spans/report.h"

void spans_text_write(FILE *out, const struct span_report *report);
/* Every single span, one to a line. */
void span_listing_text_write(FILE *out, struct selection *selection);

#endif
