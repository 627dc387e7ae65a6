// SPDX-License-Identifier: GPL-2.0-only
#include "render/json.h"
#include "util/text.h"

#define JSON_FORMAT 1

static json_object *add(json_object *object, const char *key, json_object *value)
{
	json_object_object_add_ex(object, key, value,
				  JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
	return value;
}

void json_add_number(json_object *object, const char *key, u64 value)
{
	add(object, key, json_object_new_uint64(value));
}

void json_add_text(json_object *object, const char *key, const char *text)
{
	auto_free char *printable = text_printable(text);

	add(object, key, json_object_new_string(printable));
}

json_object *json_add_array(json_object *object, const char *key)
{
	return add(object, key, json_object_new_array());
}

json_object *json_append_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

json_object *json_document(const struct recording *rec, json_object **scopes)
{
	json_object *document = json_object_new_object(), *losses;

	json_add_number(document, "format", JSON_FORMAT);
	json_add_text(document, "engine", recording_info(rec, "engine"));
	json_add_text(document, "weights",
		      rec->weights ? recording_info(rec, "weights") : "ledger");
	json_add_number(document, "lost_records", recording_lost_records(rec));
	losses = add(document, "losses", json_object_new_object());
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (rec->losses[cause] && loss_infos[cause].name)
			json_add_number(losses, loss_infos[cause].name, rec->losses[cause]);
	add(document, "complete", json_object_new_boolean(rec->end == RECORDING_WHOLE));
	*scopes = json_add_array(document, "scopes");
	return document;
}

json_object *json_append_scope(json_object *scopes, const struct recording *rec,
			       const struct scope *scope)
{
	json_object *object = json_append_object(scopes), *levels;

	json_add_text(object, "name", recording_string(rec, scope->name));
	json_add_number(object, "elapsed_ns", scope->elapsed_ns);
	json_add_number(object, "idle_ns", rec->weights == WEIGHTS_CPU ? 0 : scope->levels.at[0]);
	json_add_number(object, "cpu_ns", scope->cpu_ns);
	levels = json_add_array(object, "parallelism_ns");
	for (size_t k = 0; rec->weights != WEIGHTS_CPU && k < scope->levels.count; k++)
		json_object_array_add(levels, json_object_new_uint64(scope->levels.at[k]));
	return object;
}

void json_write(FILE *out, json_object *document)
{
	fputs(json_object_to_json_string_ext(document, JSON_C_TO_STRING_NOSLASHESCAPE), out);
	fputc('\n', out);
	json_object_put(document);
}
