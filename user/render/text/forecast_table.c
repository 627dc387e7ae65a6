// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/advice.h"
#include "render/format/caveats.h"
#include "render/format/json.h"
#include "render/text/columns.h"
#include "render/text/forecast_table.h"

#define RANGE_WIDTH 20

static struct figure jobs_figure(u32 jobs)
{
	return jobs == UNLIMITED_SLOTS ? style_figure("any") : style_count(jobs);
}

static struct figure range_figure(const struct prediction *prediction)
{
	return style_figure("%s to %s", style_time(prediction->low_ns).text,
			    style_time(prediction->high_ns).text);
}

static void put_headline(FILE *out, const struct predictor *predictor)
{
	fprintf(out, " on %u CPU%s", predictor->cpus, predictor->cpus > 1 ? "s" : "");
	if (predictor->jobs == UNLIMITED_SLOTS)
		fputs(" with any number of jobs", out);
	else if (predictor_has_driver(predictor))
		fprintf(out, " with %u job%s", predictor->jobs, predictor->jobs > 1 ? "s" : "");
	fprintf(out, "; replayed, it takes %s (%+.1f%%)\n",
		style_time((u64)predictor->replay_ns).text, 100 * predictor->error);
}

static void put_changes(FILE *out, const struct forecast_options *options)
{
	if (!options->changes.count && !options->best_order)
		return;
	fputs("With ", out);
	advice_put_changes(out, &options->changes);
	if (options->best_order)
		fprintf(out, "%sthe longest chains started first",
			options->changes.count ? ", and " : "");
	fputs(":\n", out);
}

static void put_predictions(FILE *out, const struct forecast *forecast)
{
	bool has_memory = forecast->predictions.at->peak_rss_bytes;
	struct style style = style_for(out);

	fprintf(out, "\n%s  CPUs   Jobs   Elapsed  %*s  Speed-up%s%s\n", style.bold, RANGE_WIDTH,
		"Range", has_memory ? "  Peak memory" : "", style.plain);
	vec_for_each(row, &forecast->predictions) {
		fprintf(out, "%6s  %5s  %8s  %*s  %8s", style_count(row->cpus).text,
			predictor_has_driver(forecast->predictor) ? jobs_figure(row->jobs).text :
								    "",
			row->is_vague ? "?" : style_time(row->elapsed_ns).text, RANGE_WIDTH,
			range_figure(row).text,
			row->is_vague ? "?" : style_figure("%.2fx", row->speedup).text);
		if (has_memory)
			fprintf(out, "  %11s", style_bytes(row->peak_rss_bytes).text);
		fputc('\n', out);
	}
}

static void put_speedups(FILE *out, const struct names *names, const struct speedups *speedups)
{
	struct style style = style_for(out);

	if (speedups->count)
		fprintf(out,
			"\n%s        Saves   Elapsed  %*s  With this step %d times as fast%s\n",
			style.bold, RANGE_WIDTH, "Range", SPEEDUP_FACTOR, style.plain);
	for (const struct speedup *row = speedups->at; row < speedups->at + speedups->count;
	     row++) {
		fprintf(out, "%13s  %8s  %*s  ", style_time(row->saving_ns).text,
			style_time(row->prediction.elapsed_ns).text, RANGE_WIDTH,
			range_figure(&row->prediction).text);
		style_put_name(out, names_text(names, row->step.name), 0);
		fputc('\n', out);
	}
}

void forecast_text_write(FILE *out, const struct selection *selection,
			 const struct forecast_options *options, const struct forecast *forecasts)
{
	if (!selection->scopes.count)
		fputs("Nothing ran in any scope.\n", out);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		const struct predictor *predictor = forecasts[place].predictor;

		columns_put_scope(out, selection, place, !place);
		put_headline(out, predictor);
		put_changes(out, options);
		put_predictions(out, &forecasts[place]);
		put_speedups(out, &selection->names, &forecasts[place].speedups);
		caveats_put(out, predictor, predictor->caveats);
	}
}

/* Null stands for no limit. */
static void add_resources(json_object *object, u32 cpus, u32 jobs)
{
	json_add_number(object, "cpus", cpus);
	if (jobs == UNLIMITED_SLOTS)
		json_add_null(object, "jobs");
	else
		json_add_number(object, "jobs", jobs);
}

static void add_prediction(json_object *object, const struct prediction *prediction)
{
	add_resources(object, prediction->cpus, prediction->jobs);
	json_add_number(object, "elapsed_ns", prediction->elapsed_ns);
	json_add_number(object, "low_ns", prediction->low_ns);
	json_add_number(object, "high_ns", prediction->high_ns);
	json_object_object_add(object, "range_only", json_object_new_boolean(prediction->is_vague));
	if (prediction->peak_rss_bytes)
		json_add_number(object, "peak_rss_bytes", prediction->peak_rss_bytes);
	else
		json_add_null(object, "peak_rss_bytes");
}

void forecast_json_add(json_object *scope, const struct names *names,
		       const struct forecast *forecast)
{
	const struct predictor *predictor = forecast->predictor;
	json_object *replay = json_add_object(scope, "replay");
	json_object *predictions = json_add_array(scope, "predictions");
	json_object *what_ifs = json_add_array(scope, "what_ifs");

	add_resources(replay, predictor->cpus, predictor->jobs);
	json_add_number(replay, "elapsed_ns", (u64)predictor->replay_ns);
	json_add_fraction(replay, "error_percent", 100 * predictor->error);
	vec_for_each(prediction, &forecast->predictions)
		add_prediction(json_append_object(predictions), prediction);
	for (size_t i = 0; i < forecast->speedups.count; i++) {
		json_object *object = json_append_object(what_ifs);

		json_add_text(object, "step",
			      names_text(names, forecast->speedups.at[i].step.name));
		json_add_number(object, "factor", SPEEDUP_FACTOR);
		add_prediction(object, &forecast->speedups.at[i].prediction);
	}
	caveats_add_json(scope, predictor);
}

void forecast_json_write(FILE *out, const struct selection *selection,
			 const struct forecast_options *options, const struct forecast *forecasts)
{
	json_object *scopes, *document = json_document(selection->rec, &scopes);

	for (u32 place = 0; place < selection->scopes.count; place++)
		forecast_json_add(json_append_scope(scopes, selection, place), &selection->names,
				  &forecasts[place]);
	json_write(out, document);
}
