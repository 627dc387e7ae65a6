// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/off_cpu.h"
#include "render/format/wait_notes.h"
#include "render/html/html_waits.h"
#include "render/text/waits_table.h"

#define MAX_ROWS 200 /* of one table of one scope */
#define MAX_ROWS_IN_ALL 2000
#define LEAST_ROWS 3
#define MANY_WAITS_FOR_CHOICES 100000 /* a page has several, so past this each has one table */
#define MAX_HOLDER_STACKS 3
#define MAX_STACK_ROWS 30 /* rows with stacks take far more room */

/* One with no keys has the usual ones. */
static const struct wait_table {
	const char *id;
	const char *typed; /* the same options, on the command line */
	struct wait_options options;
} tables[] = {
	{ "sleep", "--off-cpu", .options.source = SOURCE_BLOCKED },
	{ "object", "--off-cpu -s object",
	  .options = { SOURCE_BLOCKED, .keys = { { KEY_OBJECT }, 1 } } },
	{ "holder", "--off-cpu -s holder",
	  .options = { SOURCE_BLOCKED, .keys = { { KEY_HOLDER }, 1 } } },
	{ "locks", "--locks -s object,holder -g",
	  .options = { SOURCE_BLOCKED,
		       { { KEY_OBJECT, KEY_HOLDER }, 2 },
		       .stacks = true,
		       .only_locks = true } },
	{ "neighbour", "--runnable", .options.source = SOURCE_RUNNABLE },
	{ "longest", "--off-cpu --longest 20", .options = { SOURCE_BLOCKED, .longest = 20 } },
	{ "idle", "", .options.source = SOURCE_IDLE },
};

static size_t most_rows(const struct selection *selection, bool with_stacks)
{
	size_t most = MIN(MAX_ROWS_IN_ALL / selection->scopes.count, MAX_ROWS);

	return MAX(with_stacks ? most * MAX_STACK_ROWS / MAX_ROWS : most, LEAST_ROWS);
}

static json_object *append_table(json_object *scopes, u32 place, const char *id, const char *typed)
{
	json_object *scope = json_object_array_get_idx(scopes, place);
	json_object *table = json_append_object(json_object_object_get(scope, "waits"));

	json_add_text(table, "id", id);
	json_add_text(table, "options", typed);
	return table;
}

static void add_rows(json_object *table, const struct waits_view *view, size_t first, size_t end)
{
	size_t kept = MIN(end, first + most_rows(view->selection, view->options->stacks));
	json_object *rows = json_add_array(table, "rows");

	for (size_t at = first; at < kept; at++) {
		struct wait_row row = view->waits.at[at];

		row.holder_stacks.count = MIN(row.holder_stacks.count, MAX_HOLDER_STACKS);
		waits_json_append_row(rows, view, &row);
	}
	json_add_number(table, "nr_left_out", end - kept);
	if (end > kept)
		json_add_number(table, "left_out_ns",
				wait_rows_total(&view->waits.at[kept], end - kept));
}

/* Few waits lie in the slowest spans, so there is always room for one table of those. */
static bool has_room_for(const struct html_page *page, const struct wait_table *table)
{
	size_t count = waits_count(page->selection->rec);

	if (table == tables && span_filter_ranks(&page->selection->filter->spans))
		return true;
	return count <= (table != tables && page->request->is_choice ? MANY_WAITS_FOR_CHOICES :
								       HTML_MANY_WAITS);
}

static void add_table(struct html_page *page, json_object *scopes, const struct wait_table *wanted)
{
	struct selection *selection = page->selection;
	struct wait_options options = wanted->options;
	struct waits_view view = { selection, .options = &options };
	bool is_left_out = !has_room_for(page, wanted);

	if (!options.keys.count)
		wait_options_choose_keys(&options, selection->rec, !options.longest);
	if (!is_left_out)
		waits_find(selection, &options, &view.waits);
	for (u32 place = 0, end = 0; place < selection->scopes.count; place++) {
		json_object *table = append_table(scopes, place, wanted->id, wanted->typed);
		size_t first = end;

		while (end < view.waits.count && view.waits.at[end].key.place == place)
			end++;
		if (!is_left_out)
			add_rows(table, &view, first, end);
		sentences_into_json(table, "notes", wait_notes_find(selection->rec, &options));
	}
	wait_rows_deinit(&view.waits);
}

static void add_delays(struct selection *selection, json_object *scopes)
{
	delay_row_vec delays = {};

	delays_find(selection, (struct order){}, &delays);
	for (u32 place = 0, end = 0; place < selection->scopes.count; place++) {
		json_object *table = append_table(scopes, place, "queue", "");
		json_object *rows = json_add_array(table, "rows");
		size_t first = end, most = most_rows(selection, false);

		for (; end < delays.count && delays.at[end].place == place; end++)
			if (end - first < most)
				waits_json_append_delay(rows, &selection->names, &delays.at[end]);
		json_add_number(table, "nr_left_out", end - first - json_object_array_length(rows));
		json_add_number(table, "is_lower_bound", !off_cpu_has_every_delay(selection));
		sentences_into_json(table, "notes",
				    wait_notes_find(selection->rec, &(struct wait_options){}));
	}
	vec_deinit(&delays);
}

static bool is_offered(const struct selection *selection, enum source source)
{
	if (source == SOURCE_BLOCKED)
		return metric_is_recorded(METRIC_OFF_CPU, selection->rec);
	return source != SOURCE_IDLE || !selection->filter->spans.given;
}

void html_waits_add(struct html_page *page, json_object *scopes)
{
	struct selection *selection = page->selection;

	if (!selection->scopes.count || !metric_is_recorded(METRIC_WALL, selection->rec))
		return;
	for (u32 place = 0; place < selection->scopes.count; place++)
		json_add_array(json_object_array_get_idx(scopes, place), "waits");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (is_offered(selection, tables[i].options.source))
			add_table(page, scopes, &tables[i]);
	add_delays(selection, scopes);
}
