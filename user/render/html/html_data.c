// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two texts, each a length and its bytes: JSON, and the names with a newline after each. Then
 * columns of numbers to the end: a name as a text, whether it holds differences, a count, values.
 */
#include "analysis/profile/runs.h"
#include "analysis/timeline/call_cells.h"
#include "analysis/timeline/step_cells.h"
#include "render/format/advice.h"
#include "render/format/gzip.h"
#include "render/format/json.h"
#include "render/format/protobuf.h"
#include "render/html/html_data.h"
#include "render/text/columns.h"
#include "util/text.h"

#define MAX_BUCKETS 10000
#define MAX_NODES 150000

enum coding {
	PLAIN,
	DELTA
};

struct page {
	struct selection *selection;
	struct timelines timelines;
	struct call_cells calls;
	struct step_cells steps;
	struct run_facts runs;
	byte_vec columns;
	enum coding coding; /* of the column in hand */
	u64 latest;
};

static void put_text(byte_vec *bytes, const void *text, size_t size)
{
	protobuf_varint(bytes, size);
	bytes_append(bytes, text, size);
}

static void begin_column(struct page *page, const char *name, enum coding coding, size_t count)
{
	put_text(&page->columns, name, strlen(name));
	protobuf_varint(&page->columns, coding);
	protobuf_varint(&page->columns, count);
	page->coding = coding;
	page->latest = 0;
}

static void put_value(struct page *page, u64 value)
{
	protobuf_varint(&page->columns, page->coding ? zigzag_encode(value - page->latest) : value);
	page->latest = value;
}

/* @value is worked out for each element, which it knows as "it". */
#define COLUMN(page, name, coding, vec, value)                  \
	do {                                                    \
		begin_column(page, name, coding, (vec)->count); \
		vec_for_each(it, vec)                           \
			put_value(page, value);                 \
	} while (0)

static void put_calls(struct page *page)
{
	const struct call_cells *calls = &page->calls;

	COLUMN(page, "functions.dso", PLAIN, &calls->functions, it->dso);
	COLUMN(page, "functions.sym", DELTA, &calls->functions, it->sym);
	COLUMN(page, "nodes.back", PLAIN, &calls->nodes, it - calls->nodes.at - it->parent);
	COLUMN(page, "nodes.name", PLAIN, &calls->nodes, it->name);
	COLUMN(page, "nodes.kind", PLAIN, &calls->nodes, it->kind);
	COLUMN(page, "nodes.function", PLAIN, &calls->nodes, it->function);
	COLUMN(page, "calls.place", DELTA, &calls->cells, it->place);
	COLUMN(page, "calls.bucket", DELTA, &calls->cells, it->bucket);
	COLUMN(page, "calls.reach", PLAIN, &calls->cells, it->reach);
	COLUMN(page, "calls.node", DELTA, &calls->cells, it->node);
	COLUMN(page, "calls.otherFunction", PLAIN, &calls->cells,
	       it->function == calls->nodes.at[it->node].function ? 0 : it->function + 1);
	COLUMN(page, "calls.parallelism", PLAIN, &calls->cells, it->parallelism);
	COLUMN(page, "calls.wall", PLAIN, &calls->cells, it->weight.wall_ns);
	COLUMN(page, "calls.cpu", PLAIN, &calls->cells, it->weight.cpu_ns);
}

static void put_steps(struct page *page)
{
	const struct step_cells *steps = &page->steps;

	COLUMN(page, "shares.place", DELTA, &steps->cells, it->place);
	COLUMN(page, "shares.bucket", DELTA, &steps->cells, it->bucket);
	COLUMN(page, "shares.reach", PLAIN, &steps->cells, it->reach);
	COLUMN(page, "shares.bar", DELTA, &steps->cells, it->bar);
	COLUMN(page, "shares.comm", PLAIN, &steps->cells, it->comm);
	COLUMN(page, "shares.wall", PLAIN, &steps->cells, it->weight.wall_ns);
	COLUMN(page, "shares.cpu", PLAIN, &steps->cells, it->weight.cpu_ns);
	COLUMN(page, "idles.place", DELTA, &steps->idles, it->place);
	COLUMN(page, "idles.bucket", DELTA, &steps->idles, it->bucket);
	COLUMN(page, "idles.reach", PLAIN, &steps->idles, it->reach);
	COLUMN(page, "idles.bar", DELTA, &steps->idles, it->bar);
	COLUMN(page, "idles.ns", PLAIN, &steps->idles, it->ns);
	COLUMN(page, "marks.place", DELTA, &steps->marks, it->place);
	COLUMN(page, "marks.bar", DELTA, &steps->marks, it->bar);
	COLUMN(page, "marks.start", DELTA, &steps->marks,
	       it->start - page->timelines.at[it->place].start);
	COLUMN(page, "marks.length", PLAIN, &steps->marks, it->end - it->start);
}

/* These columns come again for each scope. */
static void put_timeline(struct page *page, u32 place)
{
	u32 scope = page->selection->scopes.at[place];
	struct run_clock clock = run_clock_of_scope(selection_clocks(page->selection), scope);
	const struct timeline *timeline = &page->timelines.at[place];
	const gap_vec *gaps = &page->timelines.gaps[scope];
	struct names *names = &page->selection->names;

	COLUMN(page, "bars.name", PLAIN, &timeline->bars, it->step->name);
	COLUMN(page, "bars.kind", PLAIN, &timeline->bars, it->step->kind);
	COLUMN(page, "bars.exit", PLAIN, &timeline->bars,
	       interner_add_text(&names->texts, columns_status(it->step->status).text));
	COLUMN(page, "bars.rss", PLAIN, &timeline->bars,
	       page->runs.max_rss_bytes[it->step - page->runs.steps->all.at]);
	COLUMN(page, "bars.lane", PLAIN, &timeline->bars, it->lane);
	COLUMN(page, "bars.start", DELTA, &timeline->bars, it->start - timeline->start);
	COLUMN(page, "bars.length", PLAIN, &timeline->bars, it->end - it->start);
	COLUMN(page, "buckets.idle", PLAIN, &timeline->cpu_ns,
	       timeline_known_idle(timeline, clock, it - timeline->cpu_ns.at));
	COLUMN(page, "gaps.start", DELTA, gaps, it->start - timeline->start);
	COLUMN(page, "gaps.length", PLAIN, gaps, it->end - it->start);
	COLUMN(page, "gaps.cause", PLAIN, gaps, it->cause);
	COLUMN(page, "gaps.comm", PLAIN, gaps, names_string(names, it->comm));
	COLUMN(page, "gaps.waker", PLAIN, gaps, names_string(names, it->waker));
	COLUMN(page, "gaps.object", PLAIN, gaps,
	       names_string(names, names->rec->wait_objects.at[it->object].name));
}

static void add_list(json_object *object, const char *key, const char *const *texts, size_t count)
{
	json_object *list = json_add_array(object, key);

	for (size_t i = 0; i < count; i++)
		json_append_text(list, texts[i]);
}

static json_object *outline_of(struct page *page)
{
	static const char *const infos[] = { "command", "host",	   "kernel",	"date", "cpus",
					     "stacks",	"off-cpu", "arguments", "unit", "event" };
	struct selection *selection = page->selection;
	const struct recording *rec = selection->rec;
	struct predictor *predictors = selection->spans ? NULL : predictors_create(selection);
	auto_free struct findings *findings =
		selection->spans ? NULL : findings_create(selection, predictors);
	json_object *scopes, *document = json_document(rec, &scopes);
	json_object *info = json_add_object(document, "info");

	for (size_t i = 0; i < ARRAY_SIZE(infos); i++)
		json_add_text(info, infos[i], recording_info(rec, infos[i]));
	add_list(document, "step_kinds", step_kind_names, NR_STEP_KINDS);
	add_list(document, "causes", cause_names, NR_CAUSES);
	json_add_number(document, "unit_ns", page->calls.unit_ns);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		json_object *scope = json_append_scope(scopes, selection, place);
		json_object *sentences = json_add_array(scope, "findings");

		json_add_number(scope, "bucket_ns", page->timelines.at[place].bucket_ns);
		for (size_t i = 0; findings && i < findings[place].count; i++) {
			auto_free char *sentence =
				advice_for_finding(&selection->names, &findings[place].at[i]);

			json_append_text(sentences, sentence);
		}
	}
	predictors_destroy(predictors, selection);
	return document;
}

static void put_texts(byte_vec *bytes, struct page *page)
{
	const struct interner *texts = &page->selection->names.texts;
	json_object *outline = outline_of(page);
	const char *json = json_object_to_json_string(outline);
	byte_vec names = {};

	put_text(bytes, json, strlen(json));
	json_object_put(outline);
	for (u32 id = 0; id < interner_count(texts); id++) {
		auto_free char *name = text_printable(interner_get(texts, id));

		bytes_append(&names, name, strlen(name));
		*vec_push(&names) = '\n';
	}
	put_text(bytes, names.at, names.count);
	vec_deinit(&names);
}

void html_data_write(FILE *out, struct selection *selection)
{
	struct page page = { .selection = selection };
	byte_vec texts = {};
	struct gzip gzip;

	timelines_init(&page.timelines, selection, MAX_BUCKETS);
	step_cells_init(&page.steps, &page.timelines);
	table_deinit(&page.timelines.cells);
	call_cells_init(&page.calls, &page.timelines, MAX_NODES);
	run_facts_init(&page.runs, names_steps(&selection->names), NULL);
	put_calls(&page);
	put_steps(&page);
	for (u32 place = 0; place < selection->scopes.count; place++)
		put_timeline(&page, place);
	put_texts(&texts, &page);
	gzip_init(&gzip, out);
	gzip_write(&gzip, &texts);
	gzip_write(&gzip, &page.columns);
	gzip_deinit(&gzip);
	vec_deinit(&texts);
	vec_deinit(&page.columns);
	run_facts_deinit(&page.runs);
	step_cells_deinit(&page.steps);
	call_cells_deinit(&page.calls);
	timelines_deinit(&page.timelines);
}
