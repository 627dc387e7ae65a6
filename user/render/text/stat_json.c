// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/json.h"
#include "render/text/stat_json.h"
#include "render/text/stat_labels.h"

static void add_value(json_object *object, const char *key, enum stat_unit unit, double value)
{
	if (unit == UNIT_TIME || unit == UNIT_COUNT)
		json_add_number(object, key, spread_round(value));
	else
		json_add_fraction(object, key, value);
}

static void add_spread(json_object *parent, const char *key, enum stat_unit unit,
		       const struct spread *spread)
{
	json_object *object = json_add_object(parent, key);

	add_value(object, "stddev", unit, spread->deviation);
	add_value(object, "min", unit, spread->least);
	add_value(object, "max", unit, spread->most);
}

static void add_events(json_object *parent, const stat_event_vec *events)
{
	json_object *array = json_add_array(parent, "events");

	vec_for_each(event, events) {
		json_object *object = json_append_object(array);

		stat_json_add_count(object, event->name,
				    (struct scaled_count){ event->state,
							   spread_round(event->value.mean),
							   event->running.mean });
		if (event->value.count > 1)
			add_spread(object, "spread", UNIT_COUNT, &event->value);
	}
}

void stat_json_add_count(json_object *object, const char *event, struct scaled_count scaled)
{
	json_add_text(object, "name", event);
	json_add_text(object, "state", count_state_names[scaled.state]);
	if (scaled.state == COUNT_VALID)
		json_add_number(object, "count", scaled.value);
	else
		json_add_null(object, "count");
	json_add_fraction(object, "running_percent", scaled.running);
}

static void add_bounds(json_object *array, const struct stat_scope *scope)
{
	for (const struct bound *bound = scope->bounds; bound < scope->bounds + NR_BOUNDS;
	     bound++) {
		json_object *object = json_append_object(array);

		if (bound->cpus)
			json_add_number(object, "cpus", bound->cpus);
		else
			json_add_null(object, "cpus");
		json_add_number(object, "elapsed_ns", bound->elapsed_ns);
		json_add_fraction(object, "speedup", bound->speedup);
	}
}

static void add_scope(json_object *object, const struct stat_scope *scope)
{
	json_object *levels, *spreads;

	json_add_text(object, "name", scope->name);
	json_add_number(object, "runs", scope->figures[STAT_ELAPSED].count);
	for (size_t i = 0; i < NR_STATISTICS; i++)
		add_value(object, stat_labels[i].field, stat_labels[i].unit,
			  scope->figures[i].mean);
	levels = json_add_array(object, "parallelism_ns");
	vec_for_each(level, &scope->levels)
		json_object_array_add(levels, json_object_new_uint64(level->ns));
	add_bounds(json_add_array(object, "amdahl"), scope);
	add_events(object, &scope->events);
	if (scope->figures[STAT_ELAPSED].count < 2)
		return;
	spreads = json_add_object(object, "spread");
	for (size_t i = 0; i < NR_STATISTICS; i++)
		add_spread(spreads, stat_labels[i].field, stat_labels[i].unit, &scope->figures[i]);
}

void stat_json_write(FILE *out, const struct statistics *stats)
{
	json_object *document = json_blank_document(), *scopes;

	json_add_text(document, "engine", stats->engine);
	json_add_number(document, "cpus", stats->nr_cpus);
	json_add_losses(document, stats->losses);
	if (stats->time_ns)
		json_add_number(document, "time_ns", stats->time_ns);
	scopes = json_add_array(document, "scopes");
	vec_for_each(scope, &stats->scopes)
		add_scope(json_append_object(scopes), scope);
	if (stats->split)
		add_events(document, &stats->events);
	json_write(out, document);
}
