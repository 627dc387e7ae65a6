/* SPDX-License-Identifier: GPL-2.0-only */
/* The outline that every JSON document shares. */
#ifndef WPLAT_RENDER_FORMAT_JSON_H
#define WPLAT_RENDER_FORMAT_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/query/order.h"

#define JSON_FORMAT 1

void json_add_number(json_object *object, const char *key, u64 value);
void json_add_signed(json_object *object, const char *key, s64 value);
/* To three decimal places, or null if it is not finite. */
void json_add_fraction(json_object *object, const char *key, double value);
/* Those of @metrics that have a field. Wall and CPU time are there even if they are unknown. */
void json_add_costs(json_object *object, const struct recording *rec, const struct costs *costs,
		    u32 metrics);
void json_add_runs(json_object *object, const struct runs *runs);
void json_add_null(json_object *object, const char *key);
/* Made valid and inert by text_printable(). */
void json_add_text(json_object *object, const char *key, const char *text);
void json_append_text(json_object *array, const char *text);
/* These return what they added. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_object(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* It has only its format. */
json_object *json_blank_document(void);
void json_add_losses(json_object *object, const u64 losses[NR_LOSS_CAUSES]);
/* A new document, with its array of scopes in *@scopes. */
json_object *json_document(const struct recording *rec, json_object **scopes);
json_object *json_append_scope(json_object *scopes, const struct selection *selection, u32 place);
/* These two free what they write. The first ends the line. */
void json_write(FILE *out, json_object *document);
void json_put(FILE *out, json_object *value);

/* For an array too long to hold: these two are a document without its scopes, and a scope. */
json_object *json_outline(const struct recording *rec);
json_object *json_scope(const struct selection *selection, u32 place);
/* Writes and frees @object, which has members, and leaves it open inside a last one. */
void json_begin_array(FILE *out, json_object *object, const char *key);
void json_end_array(FILE *out);

#endif
