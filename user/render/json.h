/* SPDX-License-Identifier: GPL-2.0-only */
/* The outline that every JSON document shares. */
#ifndef WPLAT_RENDER_JSON_H
#define WPLAT_RENDER_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "store/recording.h"

void json_add_number(json_object *object, const char *key, u64 value);
/* Made valid and inert by text_printable(). */
void json_add_text(json_object *object, const char *key, const char *text);
/* These return what they added. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* A new document, with its array of scopes in *@scopes. */
json_object *json_document(const struct recording *rec, json_object **scopes);
json_object *json_append_scope(json_object *scopes, const struct recording *rec,
			       const struct scope *scope);
/* Frees the document. */
void json_write(FILE *out, json_object *document);

#endif
