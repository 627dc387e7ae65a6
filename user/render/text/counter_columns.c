// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "render/format/style.h"
#include "render/text/counter_columns.h"
#include "util/text.h"

#define COUNTER_WIDTH 14
#define RATIO_WIDTH 6

static void put_cell(FILE *out, const char *title, size_t least_width, const char *text)
{
	size_t width = MAX(style_name_width(title), least_width);

	fprintf(out, "  %*s", (int)(width - MIN(width, style_name_width(text))), "");
	style_put_name(out, text, 0);
}

/* The leader has a column already, unless that shows its cycles as time. */
static u32 first_shown(const struct recording *rec)
{
	return recording_nr_counters(rec) && (metric_is_recorded(METRIC_EVENTS, rec) ||
					      recording_counter(rec, 0)->unit == UNIT_NANOSECONDS);
}

void counter_columns_put_titles(FILE *out, const struct profile *profile)
{
	const struct recording *rec = profile->selection->rec;

	for (u32 i = first_shown(rec); i < recording_nr_counters(rec); i++)
		put_cell(out, recording_counter(rec, i)->name, COUNTER_WIDTH,
			 recording_counter(rec, i)->name);
	for (size_t i = 0; i < profile->ratios.count; i++)
		put_cell(out, profile->ratios.at[i].name, RATIO_WIDTH, profile->ratios.at[i].name);
}

static struct figure ratio_figure(double value)
{
	if (isnan(value))
		return (struct figure){ "-" };
	if (value > 0 && value < 0.1)
		return style_figure("%.2g", value);
	return style_figure("%.*f", value < 100 ? 2 : 0, value);
}

void counter_columns_put_row(FILE *out, const struct profile *profile, const struct costs *costs)
{
	const struct recording *rec = profile->selection->rec;

	for (u32 i = first_shown(rec); i < recording_nr_counters(rec); i++) {
		const struct group_counter *counter = recording_counter(rec, i);
		struct figure cell = {};

		if (costs)
			cell = (counter->unit == UNIT_NANOSECONDS ? style_time : style_count)(
				costs->of[METRIC_COUNTER + i]);
		put_cell(out, counter->name, COUNTER_WIDTH, cell.text);
	}
	for (size_t i = 0; i < profile->ratios.count; i++) {
		const struct counter_ratio *which = &profile->ratios.at[i];
		struct figure cell = {};

		if (costs)
			cell = ratio_figure(counter_ratio_of(which, costs));
		put_cell(out, which->name, RATIO_WIDTH, cell.text);
	}
}

void counter_columns_add_json(json_object *object, const struct profile *profile,
			      const char *prefix, const struct costs *costs)
{
	auto_free char *counters_key = NULL, *ratios_key = NULL;
	json_object *counters, *ratios;

	if (!recording_nr_counters(profile->selection->rec))
		return;
	counters_key = xformat("%scounters", prefix);
	ratios_key = xformat("%sratios", prefix);
	counters = json_object_new_object();
	ratios = json_object_new_object();
	json_object_object_add(object, counters_key, counters);
	json_object_object_add(object, ratios_key, ratios);
	for (u32 i = 0; i < recording_nr_counters(profile->selection->rec); i++) {
		auto_free char *name =
			text_printable(recording_counter(profile->selection->rec, i)->name);

		json_object_object_add(counters, name,
				       json_object_new_uint64(costs->of[METRIC_COUNTER + i]));
	}
	for (size_t i = 0; i < profile->ratios.count; i++) {
		auto_free char *name = text_printable(profile->ratios.at[i].name);
		double value = counter_ratio_of(&profile->ratios.at[i], costs);
		auto_free char *text = xformat("%.6g", value);

		json_object_object_add(ratios, name,
				       isnan(value) ? NULL : json_object_new_double_s(value, text));
	}
}
