// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two texts, each a length and its bytes: JSON, and the names with a newline after each. Then
 * columns of numbers to the end: those of the whole recording, and then each scope's.
 */
#include <resolv.h>

#include "analysis/model/facts.h"
#include "analysis/profile/runs.h"
#include "analysis/timeline/call_cells.h"
#include "analysis/timeline/step_cells.h"
#include "render/format/gzip.h"
#include "render/html/html_comparison.h"
#include "render/html/html_data.h"
#include "render/html/html_flames.h"
#include "render/html/html_notes.h"
#include "render/html/html_path.h"
#include "render/html/html_prediction.h"
#include "render/html/html_spans.h"
#include "render/html/html_threads.h"
#include "render/html/html_waits.h"
#include "render/text/columns.h"
#include "render/text/report_json.h"
#include "util/text.h"

#define MAX_BUCKETS 10000
#define MAX_NODES 150000

static void add_findings(struct html_page *page, u32 place, json_object *scope)
{
	const struct findings *findings = page->findings ? &page->findings[place] : NULL;
	json_object *list = report_json_add_findings(scope, &page->selection->names, findings);

	for (size_t i = 0; findings && i < findings->count; i++)
		json_add_number(json_object_array_get_idx(list, i), "is_assured",
				findings->at[i].is_assured);
}

/* Each adds to a scope's JSON, and to its columns. */
static void (*const views[])(struct html_page *page, u32 place, json_object *scope) = {
	add_findings,
	html_notes_add_to_scope,
	html_path_add,
	html_prediction_add,
};

/* These work on all the scopes at once, and their columns are the whole recording's. */
static void (*const joint_views[])(struct html_page *page, json_object *scopes) = {
	html_waits_add, html_flames_add, html_threads_add, html_spans_add, html_comparison_add,
};

static void put_calls(struct html_page *page, json_object *document)
{
	struct call_cells calls;

	call_cells_init(&calls, &page->timelines, MAX_NODES);
	json_add_number(document, "unit_ns", calls.unit_ns);
	HTML_COLUMN(page, "functions.dso", HTML_PLAIN, &calls.functions, it->dso);
	HTML_COLUMN(page, "functions.sym", HTML_DELTA, &calls.functions, it->sym);
	HTML_COLUMN(page, "nodes.back", HTML_PLAIN, &calls.nodes, it - calls.nodes.at - it->parent);
	HTML_COLUMN(page, "nodes.name", HTML_PLAIN, &calls.nodes, it->name);
	HTML_COLUMN(page, "nodes.kind", HTML_PLAIN, &calls.nodes, it->kind);
	HTML_COLUMN(page, "nodes.function", HTML_PLAIN, &calls.nodes, it->function);
	HTML_COLUMN(page, "calls.place", HTML_DELTA, &calls.cells, it->place);
	HTML_COLUMN(page, "calls.bucket", HTML_DELTA, &calls.cells, it->bucket);
	HTML_COLUMN(page, "calls.reach", HTML_PLAIN, &calls.cells, it->reach);
	HTML_COLUMN(page, "calls.node", HTML_DELTA, &calls.cells, it->node);
	HTML_COLUMN(page, "calls.otherFunction", HTML_PLAIN, &calls.cells,
		    it->function == calls.nodes.at[it->node].function ? 0 : it->function + 1);
	HTML_COLUMN(page, "calls.parallelism", HTML_PLAIN, &calls.cells, it->parallelism);
	HTML_COLUMN(page, "calls.wall", HTML_PLAIN, &calls.cells, it->weight.wall_ns);
	HTML_COLUMN(page, "calls.cpu", HTML_PLAIN, &calls.cells, it->weight.cpu_ns);
	if (facts_event_is_no_clock(page->selection->rec))
		HTML_COLUMN(page, "calls.samples", HTML_PLAIN, &calls.cells, it->nr_samples);
	call_cells_deinit(&calls);
}

static void put_steps(struct html_page *page)
{
	struct step_cells steps;

	step_cells_init(&steps, &page->timelines, page->request->paths);
	table_deinit(&page->timelines.cells);
	HTML_COLUMN(page, "shares.place", HTML_DELTA, &steps.cells, it->place);
	HTML_COLUMN(page, "shares.bucket", HTML_DELTA, &steps.cells, it->bucket);
	HTML_COLUMN(page, "shares.reach", HTML_PLAIN, &steps.cells, it->reach);
	HTML_COLUMN(page, "shares.bar", HTML_DELTA, &steps.cells, it->bar);
	HTML_COLUMN(page, "shares.comm", HTML_PLAIN, &steps.cells, it->comm);
	HTML_COLUMN(page, "shares.wall", HTML_PLAIN, &steps.cells, it->weight.wall_ns);
	HTML_COLUMN(page, "shares.cpu", HTML_PLAIN, &steps.cells, it->weight.cpu_ns);
	if (facts_event_is_no_clock(page->selection->rec))
		HTML_COLUMN(page, "shares.samples", HTML_PLAIN, &steps.cells, it->nr_samples);
	HTML_COLUMN(page, "idles.place", HTML_DELTA, &steps.idles, it->place);
	HTML_COLUMN(page, "idles.bucket", HTML_DELTA, &steps.idles, it->bucket);
	HTML_COLUMN(page, "idles.reach", HTML_PLAIN, &steps.idles, it->reach);
	HTML_COLUMN(page, "idles.bar", HTML_DELTA, &steps.idles, it->bar);
	HTML_COLUMN(page, "idles.ns", HTML_PLAIN, &steps.idles, it->ns);
	HTML_COLUMN(page, "marks.place", HTML_DELTA, &steps.marks, it->place);
	HTML_COLUMN(page, "marks.bar", HTML_DELTA, &steps.marks, it->bar);
	HTML_COLUMN(page, "marks.start", HTML_DELTA, &steps.marks,
		    it->start - page->timelines.at[it->place].start);
	HTML_COLUMN(page, "marks.length", HTML_PLAIN, &steps.marks, it->end - it->start);
	step_cells_deinit(&steps);
}

static void put_timeline(struct html_page *page, u32 place, const struct run_facts *runs)
{
	u32 scope = page->selection->scopes.at[place];
	struct run_clock clock = run_clock_of_scope(selection_clocks(page->selection), scope);
	const struct timeline *timeline = &page->timelines.at[place];
	const gap_vec *gaps =
		page->request->is_choice ? &(gap_vec){} : &page->timelines.gaps[scope];
	struct names *names = &page->selection->names;
	const struct step *steps = runs->steps->all.at;

	HTML_COLUMN(page, "bars.name", HTML_PLAIN, &timeline->bars, it->step->name);
	HTML_COLUMN(page, "bars.kind", HTML_PLAIN, &timeline->bars, it->step->kind);
	HTML_COLUMN(page, "bars.exit", HTML_PLAIN, &timeline->bars,
		    html_name(page, columns_status(it->step->status).text));
	HTML_COLUMN(page, "bars.rss", HTML_PLAIN, &timeline->bars,
		    runs->max_rss_bytes[it->step - steps]);
	/* One more than it is, so that an unknown one is 0. */
	HTML_COLUMN(page, "bars.slack", HTML_PLAIN, &timeline->bars,
		    runs->slack_ns[it->step - steps] + 1);
	HTML_COLUMN(page, "bars.lane", HTML_PLAIN, &timeline->bars, it->lane);
	HTML_COLUMN(page, "bars.start", HTML_DELTA, &timeline->bars, it->start - timeline->start);
	HTML_COLUMN(page, "bars.length", HTML_PLAIN, &timeline->bars, it->end - it->start);
	HTML_COLUMN(page, "buckets.idle", HTML_PLAIN, &timeline->cpu_ns,
		    timeline_known_idle(timeline, clock, it - timeline->cpu_ns.at));
	HTML_COLUMN(page, "gaps.start", HTML_DELTA, gaps, it->start - timeline->start);
	HTML_COLUMN(page, "gaps.length", HTML_PLAIN, gaps, it->end - it->start);
	HTML_COLUMN(page, "gaps.cause", HTML_PLAIN, gaps, it->cause);
	HTML_COLUMN(page, "gaps.comm", HTML_PLAIN, gaps, names_string(names, it->comm));
	HTML_COLUMN(page, "gaps.waker", HTML_PLAIN, gaps, names_string(names, it->waker));
	HTML_COLUMN(page, "gaps.object", HTML_PLAIN, gaps,
		    names_string(names, names->rec->wait_objects.at[it->object].name));
}

static void put_scopes(struct html_page *page, json_object *scopes)
{
	struct selection *selection = page->selection;
	auto_free u64 *slack_ns = predictors_slack_create(page->predictors, selection);
	struct run_facts runs;

	run_facts_init(&runs, names_steps(&selection->names), slack_ns);
	for (u32 place = 0; place < selection->scopes.count; place++)
		json_append_scope(scopes, selection, place);
	for (size_t i = 0; i < ARRAY_SIZE(joint_views); i++)
		joint_views[i](page, scopes);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *scope = json_object_array_get_idx(scopes, place);

		json_add_number(scope, "offset_ns",
				selection_scope(selection, place)->began - selection->rec->began);
		json_add_number(scope, "bucket_ns", page->timelines.at[place].bucket_ns);
		html_column_begin(page, "scope.begins", HTML_PLAIN, 0);
		put_timeline(page, place, &runs);
		for (size_t i = 0; i < ARRAY_SIZE(views); i++)
			views[i](page, place, scope);
	}
	html_column_end(page);
	run_facts_deinit(&runs);
}

static void add_list(json_object *object, const char *key, const char *const *texts, size_t count)
{
	json_object *list = json_add_array(object, key);

	for (size_t i = 0; i < count; i++)
		json_append_text(list, texts[i]);
}

static void add_outline(struct html_page *page, json_object *document)
{
	static const char *const infos[] = { "command", "host",	  "kernel",    "date",
					     "cpus",	"stacks", "off-cpu",   "arguments",
					     "unit",	"event",  "timestamps" };
	json_object *info = json_add_object(document, "info");

	for (size_t i = 0; i < ARRAY_SIZE(infos); i++)
		json_add_text(info, infos[i], recording_info(page->selection->rec, infos[i]));
	add_list(document, "step_kinds", step_kind_names, NR_STEP_KINDS);
	add_list(document, "causes", cause_names, NR_CAUSES);
	json_add_number(document, "has_switches",
			recording_stored_weights(page->selection->rec) != WEIGHTS_CPU);
	html_notes_add(page, document);
	html_spans_add_filter(page, document);
}

static void put_text(byte_vec *bytes, const void *text, size_t size)
{
	bytes_put_varint(bytes, size);
	bytes_append(bytes, text, size);
}

static void put_texts(byte_vec *bytes, json_object *document, const struct interner *texts,
		      size_t first)
{
	const char *json = json_object_to_json_string(document);
	byte_vec names = {};

	put_text(bytes, json, strlen(json));
	for (u32 id = first; id < interner_count(texts); id++) {
		auto_free char *name = text_printable(interner_get(texts, id));

		bytes_append(&names, name, strlen(name));
		*vec_push(&names) = '\n';
	}
	put_text(bytes, names.at, names.count);
	vec_deinit(&names);
}

static void put_data(FILE *out, const struct html_request *request)
{
	struct selection *selection = request->selection;
	struct html_page page = { request, .selection = selection };
	json_object *scopes, *document = json_document(selection->rec, &scopes);
	byte_vec texts = {};
	struct gzip gzip;

	timelines_init(&page.timelines, selection, MAX_BUCKETS);
	put_steps(&page);
	put_calls(&page, document);
	if (!selection->spans) {
		page.predictors = predictors_create(selection);
		page.findings = findings_create(selection, page.predictors);
	}
	add_outline(&page, document);
	put_scopes(&page, scopes);
	put_texts(&texts, document, &selection->names.texts, request->nr_known_names);
	gzip_init(&gzip, out);
	gzip_write(&gzip, &texts);
	gzip_write(&gzip, &page.columns);
	gzip_deinit(&gzip);
	json_object_put(document);
	vec_deinit(&texts);
	vec_deinit(&page.columns);
	free(page.findings);
	predictors_destroy(page.predictors, selection);
	timelines_deinit(&page.timelines);
}

char *html_data_text(const struct html_request *request)
{
	auto_free char *bytes = NULL;
	size_t size = 0, room;
	FILE *memory = open_memstream(&bytes, &size);
	char *text;

	if (!memory)
		abort();
	put_data(memory, request);
	fclose(memory);
	room = 4 * howmany(size, 3) + 1;
	text = xcalloc_array(room, 1);
	b64_ntop((const u8 *)bytes, size, text, room);
	return text;
}
