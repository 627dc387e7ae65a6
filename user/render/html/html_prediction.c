// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/html_prediction.h"
#include "render/text/forecast_table.h"

void html_prediction_add(struct html_page *page, u32 place, json_object *scope)
{
	json_object *object, *rows, *what_ifs;
	struct forecast forecast;

	if (!page->predictors || page->selection->rec->weights != WEIGHTS_LEDGER)
		return;
	forecast_init(&forecast, &page->predictors[place], &(struct forecast_options){}, NULL);
	object = json_add_object(scope, "prediction");
	forecast_json_add(object, &page->selection->names, &forecast);
	json_add_number(object, "has_driver", predictor_has_driver(forecast.predictor));
	rows = json_object_object_get(object, "predictions");
	for (size_t i = 0; i < forecast.predictions.count; i++)
		json_add_fraction(json_object_array_get_idx(rows, i), "speedup",
				  forecast.predictions.at[i].speedup);
	what_ifs = json_object_object_get(object, "what_ifs");
	for (size_t i = 0; i < forecast.speedups.count; i++)
		json_add_number(json_object_array_get_idx(what_ifs, i), "saving_ns",
				forecast.speedups.at[i].saving_ns);
	forecast_deinit(&forecast);
}
