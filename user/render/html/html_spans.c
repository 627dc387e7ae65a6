// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/spans/explain.h"
#include "analysis/spans/members.h"
#include "analysis/timeline/span_heat.h"
#include "render/format/span_remarks.h"
#include "render/format/span_words.h"
#include "render/html/html_spans.h"
#include "render/text/spans_json.h"

#define NR_LONGEST 10

/* What the terminal's table has beyond the JSON. */
static void add_words(json_object *object, const struct span_report *report,
		      const struct span_summary *summary)
{
	const struct names *names = &report->selection->names;
	json_object *causes = json_object_object_get(object, "causes");

	json_add_number(object, "kind", summary->group->kind);
	json_add_text(object, "refusal", span_remark_on_verdict(summary->verdict));
	sentences_into_json(object, "remarks", span_remarks_on_group(names->rec, summary->group));
	sentences_into_json(object, "notes", span_remarks_on_report(report));
	for (size_t i = 0; i < summary->causes.count; i++) {
		auto_free char *details = span_cause_details(names, &summary->causes.at[i]);
		json_object *cause = json_object_array_get_idx(causes, i);

		json_add_text(cause, "details", details);
		json_add_fraction(cause, "percent", summary->causes.at[i].percent);
	}
}

static void add_averages(json_object *object, const struct span_summary *summary)
{
	json_object *averages = json_add_object(object, "averages");

	span_times_add_json(json_add_object(averages, "all"),
			    span_times_average(summary->group->whole));
	span_times_add_json(json_add_object(averages, "typical"),
			    span_times_average(summary->typical));
	span_times_add_json(json_add_object(averages, "slow"), span_times_average(summary->slow));
}

/* A row for each bucket from the shortest span's to the longest's. The counts go in @cells. */
static void add_heat(json_object *object, const struct span_heat *heat, u64_vec *cells)
{
	json_object *rows = json_add_array(object, "rows");
	u32 first = 0, end = NR_SPAN_BUCKETS;

	while (end && !heat->counts[end - 1].count)
		end--;
	while (first < end && !heat->counts[first].count)
		first++;
	json_add_number(object, "column_ns", heat->column_ns);
	json_add_number(object, "nr_columns", heat->nr_columns);
	for (u32 bucket = first; bucket < end; bucket++) {
		const u64_vec *counts = &heat->counts[bucket];
		json_object *row = json_append_object(rows);

		json_add_number(row, "from_ns", span_bucket_start(bucket));
		json_add_number(row, "to_ns", span_bucket_start(bucket + 1));
		json_add_number(row, "first", cells->count);
		for (u32 column = 0; column < heat->nr_columns; column++)
			*vec_push(cells) = counts->count ? counts->at[column] : 0;
	}
}

static void explain(struct span_report *report)
{
	struct span_coverage coverage;

	span_members_choose(report, NR_LONGEST);
	span_coverage_init(&coverage, report);
	span_report_explain(report, &coverage);
	span_coverage_deinit(&coverage);
}

/* A choice of spans takes its heat map from the page's first data, and all else if it ranks none. */
void html_spans_add(struct html_page *page, json_object *scopes)
{
	struct selection *selection = page->selection;
	bool is_choice = page->request->is_choice;
	struct span_report report;
	struct span_heat *heats;
	u64_vec cells = {};

	if (!recording_nr_span_kinds(selection->rec) ||
	    (is_choice && !span_filter_ranks(&selection->filter->spans)))
		return;
	span_report_init(&report, selection);
	heats = is_choice ? NULL : span_heats_create(&report, &page->timelines);
	explain(&report);
	for (u32 place = 0; place < selection->scopes.count; place++)
		json_add_array(json_object_array_get_idx(scopes, place), "spans");
	vec_for_each(summary, &report.summaries) {
		json_object *scope = json_object_array_get_idx(scopes, summary->group->place);
		json_object *object = json_append_object(json_object_object_get(scope, "spans"));

		spans_json_add_summary(object, &selection->names, summary);
		add_words(object, &report, summary);
		add_averages(object, summary);
		if (heats)
			add_heat(json_add_object(object, "heat"),
				 &heats[summary - report.summaries.at], &cells);
	}
	HTML_COLUMN(page, "heat.count", HTML_PLAIN, &cells, *it);
	vec_deinit(&cells);
	if (heats)
		span_heats_destroy(heats, &report);
	span_report_deinit(&report);
}

void html_spans_add_filter(struct html_page *page, json_object *document)
{
	const struct span_filter *filter = &page->selection->filter->spans;
	json_object *names = json_add_array(document, "span_names");

	vec_for_each(name, &filter->names)
		json_append_text(names, *name);
	json_add_text(document, "slowest",
		      filter->slowest_count ? style_figure("%llu", filter->slowest_count).text :
		      filter->slowest_percent > 0 ?
					      style_figure("%g%%", filter->slowest_percent).text :
					      "");
	json_add_number(document, "has_span_filter", filter->given);
}
