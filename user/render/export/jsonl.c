// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/jsonl.h"
#include "render/format/json.h"
#include "render/text/report_json.h"
#include "util/text.h"

/* Fields may be added. It rises only if one is removed, or changes its type or its meaning. */
#define SCHEMA_VERSION 1

static u64 date_of_stretch(const struct selection *selection, const struct stretch *stretch)
{
	return recording_date_at(selection->rec, stretch->start);
}

/* The same for every export of the same stretch of the same scopes, whatever its keys and labels. */
static char *recording_id(const struct selection *selection)
{
	u64 hash = 0;

	for (const char *at = recording_info(selection->rec, "host"); *at; at++)
		hash = map_mix(hash ^ (u8)*at);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct stretch *stretch = &selection->stretches[place];

		hash = map_mix(hash ^ (date_of_stretch(selection, stretch) ?: stretch->start));
		hash = map_mix(hash ^ stretch->elapsed_ns);
	}
	return xformat("%016llx", hash);
}

static char *keys_joined(const struct key_list *keys)
{
	byte_vec text = {};

	for (size_t i = 0; i < keys->count; i++) {
		const char *name = key_infos[keys->at[i]].name;

		bytes_append(&text, ",", !!i);
		bytes_append(&text, name, strlen(name));
	}
	*vec_push(&text) = 0;
	return (char *)text.at;
}

/* What every line of a scope begins with: an object without its closing brace. */
static char *shared_fields(const struct profile *profile, const struct scope_profile *scope,
			   const char *id, const export_label_vec *labels)
{
	const struct selection *selection = profile->selection;
	const struct recording *rec = selection->rec;
	auto_free char *keys = keys_joined(&profile->options->keys);
	json_object *object = json_object_new_object();
	const char *text;
	char *shared;

	json_add_number(object, "schema_version", SCHEMA_VERSION);
	json_add_text(object, "recording", id);
	json_add_number(object, "started", date_of_stretch(selection, scope->stretch) / NS_PER_S);
	json_add_text(object, "host", recording_info(rec, "host"));
	json_add_text(object, "engine", recording_info(rec, "engine"));
	json_add_text(object, "event", recording_info(rec, "event"));
	json_add_text(object, "weights", rec->weights ? recording_info(rec, "weights") : "ledger");
	json_add_text(object, "command_status", recording_info(rec, "status"));
	json_add_number(object, "complete", rec->end == RECORDING_WHOLE);
	vec_for_each(label, labels) {
		auto_free char *field = xformat("label_%s", label->key);
		auto_free char *value = text_printable(label->value);

		json_object_object_add(object, field, json_object_new_string(value));
	}
	json_add_text(object, "scope", recording_string(rec, scope->scope->name));
	json_add_number(object, "scope_elapsed_ns", scope->stretch->elapsed_ns);
	json_add_number(object, "scope_cpu_ns",
			selection->counts_events ? 0 : scope->stretch->busy.cpu_ns);
	json_add_text(object, "sort_keys", keys);
	text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
	shared = xstrndup_text(text, strlen(text) - 1);
	json_object_put(object);
	return shared;
}

static void put_line(FILE *out, const char *shared, const char *kind, json_object *own)
{
	fprintf(out, "%s,\"kind\":\"%s\",%s\n", shared, kind,
		json_object_to_json_string_ext(own, JSON_C_TO_STRING_NOSLASHESCAPE) + 1);
	json_object_put(own);
}

static json_object *idle_fields(const struct profile *profile, const struct scope_profile *scope)
{
	const struct key_list *keys = &profile->options->keys;
	json_object *object = json_object_new_object();

	for (size_t i = 0; i < keys->count; i++)
		if (!key_infos[keys->at[i]].numeric)
			json_add_text(object, key_infos[keys->at[i]].name, "[idle]");
	json_add_costs(object, profile->selection->rec, &(struct costs){}, metrics_of_reports());
	json_add_number(object, "idle_ns", scope->idle.cost.wall_ns);
	return object;
}

void jsonl_write(FILE *out, const struct profile *profile, const export_label_vec *labels)
{
	auto_free char *id = recording_id(profile->selection);

	vec_for_each(scope, &profile->scopes) {
		auto_free char *shared = shared_fields(profile, scope, id, labels);

		vec_for_each(row, &scope->rows) {
			json_object *own = json_object_new_object();

			report_json_fill_row(own, profile, scope, row);
			if (!profile->charges_idle)
				json_add_number(own, "idle_ns", 0);
			put_line(out, shared, "row", own);
		}
		put_line(out, shared, "idle", idle_fields(profile, scope));
	}
}
