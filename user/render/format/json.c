// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/wait.h>

#include "analysis/query/span_windows.h"
#include "render/format/break_words.h"
#include "render/format/json.h"
#include "render/format/span_words.h"
#include "store/events.h"
#include "util/text.h"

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

void json_add_signed(json_object *object, const char *key, s64 value)
{
	add(object, key, json_object_new_int64(value));
}

void json_add_text(json_object *object, const char *key, const char *text)
{
	auto_free char *printable = text_printable(text);

	add(object, key, json_object_new_string(printable));
}

void json_append_text(json_object *array, const char *text)
{
	auto_free char *printable = text_printable(text);

	json_object_array_add(array, json_object_new_string(printable));
}

void json_add_fraction(json_object *object, const char *key, double value)
{
	auto_free char *text = xformat("%.3f", value);

	add(object, key, isfinite(value) ? json_object_new_double_s(value, text) : NULL);
}

void json_add_null(json_object *object, const char *key)
{
	add(object, key, NULL);
}

void json_add_costs(json_object *object, const struct recording *rec, const struct costs *costs,
		    u32 metrics)
{
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (metrics & METRIC_BIT(metric) && metric_infos[metric].field &&
		    (metric <= METRIC_CPU || metric_is_recorded(metric, rec)))
			json_add_number(object, metric_infos[metric].field, costs->of[metric]);
}

void json_add_runs(json_object *object, const struct runs *runs)
{
	json_add_number(object, "runs", runs->count);
	json_add_number(object, "start_ns", runs->start_ns);
	json_add_number(object, "duration_ns", runs->duration_ns);
	if (runs->has_slack)
		json_add_number(object, "slack_ns", runs->slack_ns);
	if (runs->max_rss_bytes)
		json_add_number(object, "max_rss_bytes", runs->max_rss_bytes);
	if (runs->status != STATUS_UNKNOWN && WIFEXITED(runs->status))
		json_add_number(object, "exit_status", WEXITSTATUS(runs->status));
	else if (runs->status != STATUS_UNKNOWN)
		json_add_number(object, "signal", WTERMSIG(runs->status));
}

json_object *json_add_object(json_object *object, const char *key)
{
	return add(object, key, json_object_new_object());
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

json_object *json_blank_document(void)
{
	json_object *document = json_object_new_object();

	json_add_number(document, "format", JSON_FORMAT);
	return document;
}

void json_add_losses(json_object *object, const u64 losses[NR_LOSS_CAUSES])
{
	json_object *causes = json_add_object(object, "losses");

	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (losses[cause] && loss_infos[cause].name)
			json_add_number(causes, loss_infos[cause].name, losses[cause]);
}

static void add_events(json_object *document, const struct recording *rec)
{
	json_object *events;

	json_add_text(document, "event", recording_info(rec, "event"));
	events = json_add_array(document, "sampled_events");
	for (u32 id = 0; id < recording_nr_events(rec); id++) {
		const struct sampled_event *event = recording_event(rec, id);
		json_object *object = json_append_object(events);

		json_add_text(object, "name", event->name);
		json_add_number(object, "samples", event->nr_samples);
		json_add_text(object, "unit", event_unit_name(event->spec.unit));
		if (recording_declares_events(rec))
			json_add_number(object, "count", event->count);
		if (event->spec.is_member)
			json_add_text(object, "leader", recording_event(rec, event->leader)->name);
	}
}

json_object *json_outline(const struct recording *rec)
{
	json_object *document = json_blank_document();

	json_add_text(document, "engine", recording_info(rec, "engine"));
	json_add_text(document, "weights",
		      rec->weights ? recording_info(rec, "weights") : "ledger");
	json_add_number(document, "lost_records", recording_lost_records(rec));
	json_add_losses(document, rec->losses);
	add(document, "complete", json_object_new_boolean(rec->end == RECORDING_WHOLE));
	breaks_add_json(document, rec, rec->began, rec->began, rec->ended);
	add_events(document, rec);
	return document;
}

json_object *json_document(const struct recording *rec, json_object **scopes)
{
	json_object *document = json_outline(rec);

	*scopes = json_add_array(document, "scopes");
	return document;
}

static void add_cpu(json_object *object, const struct selection *selection, u64 weight)
{
	json_add_number(object, "cpu_ns", selection->counts_events ? 0 : weight);
	if (selection->counts_events)
		json_add_number(object, "events", weight);
}

static void add_stretch(json_object *object, const struct selection *selection, u32 place)
{
	const struct stretch *stretch = &selection->stretches[place];

	json_add_number(object, "start_ns",
			stretch->start - selection_scope(selection, place)->began);
	json_add_number(object, "elapsed_ns", stretch->elapsed_ns);
	json_add_number(object, "idle_ns", stretch->idle_ns);
	json_add_number(object, "unplaced_ns", stretch->unplaced.wall_ns);
	add_cpu(object, selection, stretch->busy.cpu_ns);
}

static void add_events_beside(json_object *object, const struct recording *rec, u32 scope)
{
	const struct account_counts *counts = recording_account_counts(rec);
	u64 events = 0;

	if (!counts)
		return;
	vec_for_each(account, &rec->accounts)
		if (account->label.scope == scope)
			events += counts[account - rec->accounts.at].events;
	json_add_number(object, "events", events);
}

json_object *json_scope(const struct selection *selection, u32 place)
{
	const struct scope *scope = selection_scope(selection, place);
	const struct recording *rec = selection->rec;
	json_object *object = json_object_new_object(), *levels;

	json_add_text(object, "name", recording_string(rec, scope->name));
	json_add_number(object, "elapsed_ns", scope->elapsed_ns);
	json_add_number(object, "idle_ns", rec->weights == WEIGHTS_CPU ? 0 : scope->levels.at[0]);
	add_cpu(object, selection, scope->cpu_ns);
	add_events_beside(object, rec, selection->scopes.at[place]);
	levels = json_add_array(object, "parallelism_ns");
	for (size_t k = 0; rec->weights != WEIGHTS_CPU && k < scope->levels.count; k++)
		json_object_array_add(levels, json_object_new_uint64(scope->levels.at[k]));
	if (selection->filter->time.given)
		add_stretch(json_add_object(object, "stretch"), selection, place);
	breaks_add_json(object, rec, scope->began, MAX(selection->from, scope->began),
			MIN(selection->to, scope_end(scope)));
	if (selection->spans)
		span_times_add_json(json_add_object(object, "in_spans"),
				    span_windows_times(selection->spans, place));
	return object;
}

json_object *json_append_scope(json_object *scopes, const struct selection *selection, u32 place)
{
	json_object *object = json_scope(selection, place);

	json_object_array_add(scopes, object);
	return object;
}

static const char *text_of(json_object *value)
{
	return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

void json_put(FILE *out, json_object *value)
{
	fputs(text_of(value), out);
	json_object_put(value);
}

void json_write(FILE *out, json_object *document)
{
	json_put(out, document);
	fputc('\n', out);
}

void json_begin_array(FILE *out, json_object *object, const char *key)
{
	const char *text = text_of(object);

	fprintf(out, "%.*s,\"%s\":[", (int)strlen(text) - 1, text, key);
	json_object_put(object);
}

void json_end_array(FILE *out)
{
	fputs("]}", out);
}
