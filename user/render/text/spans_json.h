/* SPDX-License-Identifier: GPL-2.0-only */
/* `wplat spans --json`. */
#ifndef WPLAT_RENDER_TEXT_SPANS_JSON_H
#define WPLAT_RENDER_TEXT_SPANS_JSON_H

#include <stdio.h>

#include "analysis/spans/report.h"
#include "render/format/json.h"

void spans_json_write(FILE *out, const struct span_report *report);
/* Every single span, one to a line. */
void span_listing_json_write(FILE *out, struct selection *selection);
void spans_json_add_summary(json_object *object, const struct names *names,
			    const struct span_summary *summary);

#endif
