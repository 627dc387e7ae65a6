/* SPDX-License-Identifier: GPL-2.0-only */
/* Predictions, as text and as JSON. */
#ifndef WPLAT_RENDER_TEXT_FORECAST_TABLE_H
#define WPLAT_RENDER_TEXT_FORECAST_TABLE_H

#include <stdio.h>

#include "analysis/build/forecast.h"
#include "render/format/json.h"

/* Both take a forecast for each selected scope. */
void forecast_text_write(FILE *out, const struct selection *selection,
			 const struct forecast_options *options, const struct forecast *forecasts);
void forecast_json_write(FILE *out, const struct selection *selection,
			 const struct forecast_options *options, const struct forecast *forecasts);
void forecast_json_add(json_object *scope, const struct names *names,
		       const struct forecast *forecast);

#endif
