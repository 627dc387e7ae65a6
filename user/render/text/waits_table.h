/* SPDX-License-Identifier: GPL-2.0-only */
/* Waits and run-queue delays, as text and as JSON. */
#ifndef WPLAT_RENDER_TEXT_WAITS_TABLE_H
#define WPLAT_RENDER_TEXT_WAITS_TABLE_H

#include <stdio.h>

#include "analysis/waits/delays.h"
#include "analysis/waits/waits.h"
#include "render/format/json.h"

struct waits_view {
	struct selection *selection;
	const struct wait_options *options;
	wait_row_vec waits;
	delay_row_vec delays;
};

void waits_text_write(FILE *out, const struct waits_view *view);
void waits_json_write(FILE *out, const struct waits_view *view);
void waits_json_append_row(json_object *rows, const struct waits_view *view,
			   const struct wait_row *row);
void waits_json_append_delay(json_object *rows, const struct names *names,
			     const struct delay_row *row);

#endif
