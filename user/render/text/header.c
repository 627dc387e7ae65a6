// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "render/format/json.h"
#include "render/format/style.h"
#include "render/text/header.h"
#include "render/text/stat_json.h"
#include "render/text/stat_labels.h"

#define TITLE_WIDTH 15
#define BUILD_ID_WIDTH 40

char *header_fact_text(const struct fact *fact, const struct recording *rec)
{
	const char *text = recording_info(rec, fact->key);
	time_t seconds = (time_t)fact_number(fact, rec);
	struct figure date;
	struct tm parts;

	if (fact->kind == FACT_BYTES && *text)
		return xformat("%.1f GiB", (double)fact_number(fact, rec) / (1 << 30));
	if (fact->kind == FACT_DATE && gmtime_r(&seconds, &parts) &&
	    strftime(date.text, sizeof(date.text), "%F %T UTC", &parts))
		text = date.text;
	return xformat("%s", *text ? text : "none");
}

static const char *scope_of(const struct recording *rec, const struct count *count)
{
	return count->scope == COUNT_ALL_SCOPES ?
		       STAT_ALL_SCOPES :
		       recording_string(rec, rec->scopes.at[count->scope].name);
}

/* Takes over @text. */
static void put_line(FILE *out, const char *title, char *text)
{
	struct style style = style_for(out);

	fprintf(out, "%s%-*s%s", style.bold, TITLE_WIDTH, title, style.plain);
	style_put_name(out, text, 0);
	fputc('\n', out);
	free(text);
}

static void put_losses(FILE *out, const struct recording *rec)
{
	const char *title = "losses";
	u64 throttles = rec->losses[LOSS_THROTTLE];
	bool counted = !recording_says(rec, "engine", "module") ||
		       recording_says(rec, "throttles", "counted");

	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++) {
		if (!rec->losses[cause] || !loss_infos[cause].name || cause == LOSS_THROTTLE)
			continue;
		put_line(out, title,
			 xformat("%s %s", style_count(rec->losses[cause]).text,
				 loss_infos[cause].what));
		title = "";
	}
	if (*title)
		put_line(out, title, xformat("none"));
	put_line(out, "throttling",
		 throttles ? xformat("%s times", style_count(throttles).text) :
		 counted   ? xformat("none") :
			     xformat("unknown"));
}

static void put_sampled(FILE *out, const struct recording *rec)
{
	for (u32 id = 0; recording_declares_events(rec) && id < recording_nr_events(rec); id++) {
		const struct sampled_event *event = recording_event(rec, id);
		enum event_unit unit = event->spec.unit;
		struct figure sum =
			(unit == UNIT_NANOSECONDS ? style_time : style_count)(event->count);

		put_line(out, id ? "" : "sampled",
			 xformat("%s: %s samples of %s%s%s%s%s", event->name,
				 style_count(event->nr_samples).text, sum.text,
				 unit == UNIT_NANOSECONDS ? "" : " ",
				 unit == UNIT_NANOSECONDS ? "" : event_unit_name(unit),
				 event->spec.is_member ? ", read with " : "",
				 event->spec.is_member ? recording_event(rec, event->leader)->name :
							 ""));
	}
}

static void put_counts(FILE *out, const struct recording *rec)
{
	count_vec counts = {};

	counts_of_recording(rec, &counts);
	vec_for_each(count, &counts) {
		struct scaled_count scaled = facts_scale(rec, count);
		struct figure value = (count->is_time ? style_time : style_count)(scaled.value);
		bool valid = scaled.state == COUNT_VALID;

		put_line(
			out, count == counts.at ? "counts" : "",
			xformat("%s in %s: %s%s", count->event, scope_of(rec, count),
				valid ? value.text : count_state_names[scaled.state],
				valid && scaled.running < STAT_SCALED_BELOW ?
					style_figure(" (scaled from %.1f%%)", scaled.running).text :
					""));
	}
	vec_deinit(&counts);
}

void header_text_write(FILE *out, const struct recording *rec)
{
	u32_vec dsos = {};

	for (const struct fact *fact = facts; fact->key; fact++)
		if (*recording_info(rec, fact->key))
			put_line(out, fact->title, header_fact_text(fact, rec));
	put_losses(out, rec);
	put_sampled(out, rec);
	put_counts(out, rec);
	facts_list_objects(rec, &dsos);
	vec_for_each(id, &dsos) {
		const struct dso *dso = &rec->dsos.at[*id];

		put_line(out, id == dsos.at ? "build ids" : "",
			 xformat("%-*s  %s", BUILD_ID_WIDTH,
				 dso->build_id ? recording_string(rec, dso->build_id) : "none",
				 recording_string(rec, dso->path)));
	}
	vec_deinit(&dsos);
}

static void add_objects(json_object *array, const struct recording *rec)
{
	u32_vec dsos = {};

	facts_list_objects(rec, &dsos);
	vec_for_each(id, &dsos) {
		json_object *object = json_append_object(array);

		json_add_text(object, "path", recording_string(rec, rec->dsos.at[*id].path));
		json_add_text(object, "build_id",
			      recording_string(rec, rec->dsos.at[*id].build_id));
	}
	vec_deinit(&dsos);
}

static void add_counts(json_object *array, const struct recording *rec)
{
	count_vec counts = {};

	counts_of_recording(rec, &counts);
	vec_for_each(count, &counts) {
		json_object *object = json_append_object(array);

		stat_json_add_count(object, count->event, facts_scale(rec, count));
		json_add_text(object, "scope", scope_of(rec, count));
	}
	vec_deinit(&counts);
}

void header_json_write(FILE *out, const struct recording *rec)
{
	json_object *document = json_outline(rec), *header = json_add_object(document, "header");

	for (const struct fact *fact = facts; fact->key; fact++) {
		if (!*recording_info(rec, fact->key))
			continue;
		if (fact->kind == FACT_TEXT)
			json_add_text(header, fact->key, recording_info(rec, fact->key));
		else if (fact->kind == FACT_FRACTION)
			json_add_fraction(header, fact->key,
					  strtod(recording_info(rec, fact->key), NULL));
		else
			json_add_number(header, fact->key, fact_number(fact, rec));
	}
	add_counts(json_add_array(header, "events"), rec);
	add_objects(json_add_array(header, "objects"), rec);
	json_write(out, document);
}
