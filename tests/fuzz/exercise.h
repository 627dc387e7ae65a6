/* SPDX-License-Identifier: GPL-2.0-only */
/* What both fuzz targets do with a recording: open it, and put it through each kind of output. */
#ifndef WPLAT_TESTS_EXERCISE_H
#define WPLAT_TESTS_EXERCISE_H

#include <stdint.h>

#include "analysis/profile/nameless.h"
#include "analysis/spans/explain.h"
#include "analysis/spans/members.h"
#include "analysis/timeline/strip.h"
#include "render/export/diff_svg.h"
#include "render/export/folded.h"
#include "render/export/jsonl.h"
#include "render/export/pprof.h"
#include "render/export/script.h"
#include "render/export/svg.h"
#include "render/export/trace.h"
#include "render/html/html.h"
#include "render/text/annotation_table.h"
#include "render/text/diff_json.h"
#include "render/text/diff_text.h"
#include "render/text/file_table.h"
#include "render/text/gate_json.h"
#include "render/text/gate_markdown.h"
#include "render/text/gate_text.h"
#include "render/text/header.h"
#include "render/text/forecast_table.h"
#include "render/text/path_table.h"
#include "render/text/process_tree_table.h"
#include "render/text/report_json.h"
#include "render/text/report_text.h"
#include "render/text/spans_json.h"
#include "render/text/spans_text.h"
#include "render/text/waits_table.h"
#include "render/tui/expand_state.h"
#include "util/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void exercise_reports(FILE *out, struct selection *selection)
{
	struct profile_options options = {
		.quantum_ns = (selection->rec->ended - selection->rec->began) / 16 + 1
	};
	struct profile profile;

	for (enum key key = 0; key < nr_key_infos; key++)
		if (key_is_offered(&key_infos[key], false))
			key_list_add(&options.keys, key);
	for (int hierarchy = 0; hierarchy < 2; hierarchy++) {
		options.hierarchy = hierarchy;
		profile_init(&profile, selection, &options);
		if (hierarchy)
			report_text_write(out, &(struct report){ .profile = &profile });
		else
			report_json_write(out, &(struct report){ .profile = &profile });
		profile_deinit(&profile);
	}
}

static inline void exercise_exports(FILE *out, struct selection *selection)
{
	folded_write(out, selection, METRIC_WALL);
	svg_write(out, selection, METRIC_CPU);
	pprof_write(out, selection, METRIC_WALL);
	script_write(out, selection, METRIC_CPU);
}

static inline void exercise_graphs(FILE *out, struct selection *selection)
{
	static const struct profile_options choices[] = {
		{ .keys = { { KEY_SYM }, 1 }, .children = true, .graph = GRAPH_CALLEES },
		{ .keys = { { KEY_DSO, KEY_SRCLINE }, 2 },
		  .children = true,
		  .graph = GRAPH_CALLERS },
		{ .keys = { { KEY_COMM, KEY_SYM }, 2 }, .hierarchy = true, .graph = GRAPH_CALLERS },
		{ .keys = { { KEY_COMM }, 1 }, .graph = GRAPH_CALLEES },
	};
	nameless_vec nameless = {};
	struct profile profile;

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		struct profile_options options = choices[i];

		options.graph_limit = options.children ? 0.5 : 0;
		profile_init(&profile, selection, &options);
		(i % 2 ? report_json_write :
			 report_text_write)(out, &(struct report){ .profile = &profile });
		nameless_find(&profile, &nameless);
		vec_deinit(&nameless);
		profile_deinit(&profile);
	}
}

static inline void exercise_steps(FILE *out, struct selection *selection)
{
	struct predictor *predictors = predictors_create(selection);
	auto_free struct findings *findings = findings_create(selection, predictors);
	auto_free u64 *slack_ns = predictors_slack_create(predictors, selection);
	struct profile_options options = { .keys = { { KEY_STEP }, 1 }, .slack_ns = slack_ns };
	struct forecast_options asked = { .best_order = true };
	process_row_vec processes = {};
	struct file_costs files;
	struct paths paths;
	struct estimate *estimates;
	struct forecast forecast;
	struct profile profile;

	error_destroy(changes_parse(&asked.changes, "sh=2x"));
	error_destroy(estimates_create(&estimates, selection, predictors, &asked.changes));
	profile_init(&profile, selection, &options);
	report_text_write(
		out, &(struct report){ &profile, &asked.changes, predictors, findings, estimates });
	profile_deinit(&profile);
	*vec_push(&asked.cpus) = 16;
	if (predictors && selection->scopes.count == 1) {
		forecast_init(&forecast, predictors, &asked, estimates);
		forecast_text_write(out, selection, &asked, &forecast);
		forecast_deinit(&forecast);
	}
	vec_deinit(&asked.cpus);
	changes_deinit(&asked.changes);
	estimates_destroy(estimates, selection);
	predictors_destroy(predictors, selection);
	process_tree_find(selection, 0, (struct order){}, &processes);
	process_tree_text_write(out, selection, &processes);
	vec_deinit(&processes);
	file_costs_init(&files, selection, &(struct file_cost_options){});
	file_text_write(out, &files);
	file_costs_deinit(&files);
	trace_write(out, selection, METRIC_WALL);
	paths_init_if_known(&paths, selection);
	html_write(out, &(struct html_request){ selection, .paths = &paths });
	paths_deinit(&paths);
}

static inline void exercise_waits(FILE *out, struct selection *selection)
{
	struct paths paths;

	for (int i = 0; i < 6; i++) {
		struct wait_options options = { SOURCE_IDLE << i / 2, .stacks = true,
						.longest = i % 2 * 3UL };
		struct waits_view view = { selection, &options, {}, {} };
		bool json = i % 3;

		wait_options_choose_keys(&options, selection->rec, !json);
		key_list_add(&options.keys, KEY_HOLDER);
		key_list_add(&options.keys, KEY_BEHIND);
		waits_find(selection, &options, &view.waits);
		delays_find(selection, options.order, &view.delays);
		(json ? waits_json_write : waits_text_write)(out, &view);
		wait_rows_deinit(&view.waits);
		vec_deinit(&view.delays);
	}
	paths_init(&paths, selection);
	path_text_write(out, &paths, 1, (struct order){});
	path_json_write(out, &paths);
	paths_deinit(&paths);
}

/* The code is made up, since a recording must not lead the fuzzer to open files. */
static inline void exercise_annotation(FILE *out, struct selection *selection)
{
	struct instruction code[] = { { 0x1000, "nop", 1, 7 }, { 0x1100, "ret", 0, 0 } };
	struct source_file file = { .path = "a.c" };
	struct listing listing = { .instructions = { code, ARRAY_SIZE(code), 0 },
				   .files = { &file, 1, 0 } };
	struct annotation annotation;
	sampled_function_vec functions = {};
	struct table stacks;

	sampled_functions_query(&stacks, selection);
	error_destroy(sampled_functions_find(selection, &stacks, "serial_work", &functions));
	if (functions.count) {
		annotation_init(&annotation, selection, &stacks, functions.at, &listing, 1, false);
		annotation_text_write(out, &annotation);
		annotation_json_write(out, &annotation);
		annotation_deinit(&annotation);
	}
	vec_deinit(&functions);
	table_deinit(&stacks);
}

static inline void exercise_gate(FILE *out, const struct diff *diff)
{
	struct run_set set = { .keys = diff->keys };
	struct gate gate = { &set, { "5%", 5, 0 }, .max_noise_rows = 2, .max_rows = 10 };

	run_set_add(&set, diff->sides[AFTER], BEFORE, "a");
	run_set_add(&set, diff->sides[BEFORE], AFTER, "b");
	run_set_add(&set, diff->sides[BEFORE], AFTER, "c");
	run_set_settle(&set);
	gate_compute(&gate);
	gate_text_write(out, &gate);
	gate_markdown_write(out, &gate);
	json_write(out, gate_json_create(&gate));
	gate_deinit(&gate);
	run_set_deinit(&set);
}

static inline void exercise_jsonl(FILE *out, struct selection *selection)
{
	struct profile_options options = { .keys = { { KEY_COMM, KEY_PID }, 2 } };
	struct profile profile;

	profile_init(&profile, selection, &options);
	jsonl_write(out, &profile, &(export_label_vec){});
	profile_deinit(&profile);
}

/* Against the part of itself that ran alone, so that the two sides differ. */
static inline void exercise_diff(FILE *out, struct selection *selection)
{
	struct filter filter = {};
	struct selection part;
	struct diff diff = { .sides = { selection, &part },
			     .keys = { { KEY_STEP, KEY_SYM }, 2 },
			     .percent_limit = 0.1 };

	if (!ranges_parse("1", &filter.parallelism) ||
	    selection_init(&part, selection->rec, &filter))
		abort();
	diff_compute(&diff);
	diff_text_write(out, &diff);
	diff_json_write(out, &diff);
	diff_svg_write(out, diff.sides, METRIC_WALL);
	exercise_gate(out, &diff);
	diff_deinit(&diff);
	selection_deinit(&part);
	filter_deinit(&filter);
}

static inline void exercise_outlines(struct selection *selection)
{
	static const struct outline_options choices[] = {
		{ .place = OUTLINE_ALL_SCOPES, .nested = true, .search = "a" },
		{ .children = true, .callees = true, .order = ORDER_NAME },
		{ .focus = "main", .order = ORDER_PARALLELISM },
	};
	outline_line_vec lines = {};
	struct outline outline;
	struct timelines timelines;
	struct stack_table stacks;
	struct strip strip;

	timelines_init(&timelines, selection, 16);
	stack_table_init(&stacks, selection, &(struct key_list){ { KEY_PID, KEY_SYM }, 2 });
	for (size_t i = 0; i < ARRAY_SIZE(choices) && selection->scopes.count; i++) {
		outline_init(&outline, &stacks, &choices[i]);
		expand_state_lay_out(&(struct expand_state){ .all = EXPAND_DEEP }, &outline,
				     &lines);
		outline_deinit(&outline);
		strip_of_timeline(&strip, timelines.at, selection->rec->began, 7 << i);
	}
	table_deinit(&stacks.table);
	vec_deinit(&lines);
	timelines_deinit(&timelines);
}

/* A report that shows no code leaves frames and stacks unread, and so unchecked. */
static inline void exercise_without_code(FILE *out, const void *data, size_t size)
{
	struct profile_options options = { .keys = { { KEY_STEP, KEY_CPU }, 2 } };
	auto_free struct findings *findings = NULL;
	struct selection selection;
	struct filter filter = {};
	struct profile profile;
	struct recording rec;
	struct error *error = recording_init(&rec, data, size, "input",
					     READ_DETAILS | READ_NO_CODE | READ_WAITS_LATER);

	if (!error) {
		error = recording_load_waits(&rec, "input");
		if (error)
			recording_deinit(&rec);
	}
	if (error) {
		error_destroy(error);
		return;
	}
	if (selection_init(&selection, &rec, &filter))
		abort();
	findings = findings_create(&selection, NULL);
	profile_init(&profile, &selection, &options);
	report_text_write(out, &(struct report){ .profile = &profile, .findings = findings });
	profile_deinit(&profile);
	selection_deinit(&selection);
	recording_deinit(&rec);
}

/* The middle third, where nothing or one thread ran, under a step. */
static inline void exercise_stretch(FILE *out, const struct recording *rec)
{
	struct filter filter = { .time = { true, { .fraction = 0.3 }, { .fraction = 0.7 } } };
	struct selection selection;
	struct error *error = selection_init(&selection, rec, &filter);

	if (error) {
		error_destroy(error);
		return;
	}
	exercise_reports(out, &selection);
	folded_write(out, &selection, METRIC_WALL);
	trace_write(out, &selection, METRIC_WALL);
	if (!ranges_parse("0-1", &filter.parallelism))
		abort();
	*vec_push(&filter.steps) = "*";
	exercise_waits(out, &selection);
	selection_deinit(&selection);
	filter_deinit(&filter);
}

static inline void exercise_span_views(FILE *out, struct selection *selection)
{
	struct span_coverage coverage;
	struct span_report report;

	span_report_init(&report, selection);
	span_members_choose(&report, 3);
	span_coverage_init(&coverage, &report);
	span_report_explain(&report, &coverage);
	spans_text_write(out, &report);
	spans_json_write(out, &report);
	span_coverage_deinit(&coverage);
	span_report_deinit(&report);
	span_listing_text_write(out, selection);
	span_listing_json_write(out, selection);
	exercise_reports(out, selection);
	folded_write(out, selection, METRIC_SPAN);
	trace_write(out, selection, METRIC_WALL);
}

/* All of them, and then the slowest in a stretch. */
static inline void exercise_span_filters(FILE *out, const struct recording *rec)
{
	static const struct filter filters[] = {
		{ .spans.given = true },
		{ .spans = { true, .slowest_percent = 30 },
		  .time = { true, { .fraction = 0.3 }, { .fraction = 0.7 } } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		struct selection selection;
		struct error *error = selection_init(&selection, rec, &filters[i]);

		if (error) {
			error_destroy(error);
			return;
		}
		exercise_span_views(out, &selection);
		selection_deinit(&selection);
	}
}

/* Its last event, in each way that a verb can ask for it. It is left as a report would show it. */
static inline void exercise_events(FILE *out, struct recording *rec)
{
	const char *last = recording_event(rec, recording_nr_events(rec) - 1)->name;
	struct profile_options by_thread = { .keys = { { KEY_COMM }, 1 } };
	struct selection selection;
	struct filter filter = {};
	struct profile profile;

	for (int want = WANT_COUNT; recording_declares_events(rec) && want <= WANT_ANY_WITH_TIME;
	     want++) {
		error_destroy(recording_choose_event(rec, last, want));
		if (selection_init(&selection, rec, &filter))
			abort();
		profile_init(&profile, &selection, &by_thread);
		report_text_write(out, &(struct report){ .profile = &profile });
		report_json_write(out, &(struct report){ .profile = &profile });
		profile_deinit(&profile);
		folded_write(out, &selection, metric_default(rec));
		selection_deinit(&selection);
	}
	if (recording_choose_event(rec, NULL, WANT_ANY))
		abort();
}

/* Returns whether it opened. */
static inline bool exercise(const void *data, size_t size)
{
	auto_fclose FILE *out = fopen("/dev/null", "we");
	struct selection selection;
	struct filter filter = {};
	struct recording rec;
	struct error *error =
		recording_init(&rec, data, size, "input", READ_DETAILS | READ_ALL_FILES);

	exercise_without_code(out, data, size);
	if (error) {
		error_destroy(error);
		return false;
	}
	exercise_events(out, &rec);
	if (selection_init(&selection, &rec, &filter))
		abort();
	exercise_reports(out, &selection);
	exercise_exports(out, &selection);
	exercise_graphs(out, &selection);
	exercise_steps(out, &selection);
	exercise_waits(out, &selection);
	exercise_annotation(out, &selection);
	exercise_diff(out, &selection);
	exercise_jsonl(out, &selection);
	header_text_write(out, &rec);
	header_json_write(out, &rec);
	exercise_outlines(&selection);
	exercise_stretch(out, &rec);
	exercise_span_filters(out, &rec);
	selection_deinit(&selection);
	recording_deinit(&rec);
	return true;
}

#endif
