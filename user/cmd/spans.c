// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/query.h"
#include "analysis/spans/explain.h"
#include "analysis/spans/members.h"
#include "cmd/span_input.h"
#include "cmd/span_notes.h"
#include "cmd/verbs.h"
#include "render/text/spans_json.h"
#include "render/text/spans_text.h"

#define DEFAULT_LONGEST 10

enum {
	OPTION_JSON = 0x100,
	OPTION_LONGEST,
	OPTION_LIST
};

static const struct option_spec options[] = {
	{ OPTION_LONGEST, "longest", "N", "show the N slowest single spans (default 10)" },
	{ OPTION_LIST, "list", NULL, "every single span, in time order, and no sums" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{},
};

static void report_spans(struct input *input, size_t nr_longest, bool json)
{
	bool has_all_waits = span_input_open(input);
	struct span_coverage coverage;
	struct span_report report;

	span_report_init(&report, &input->selection);
	span_members_choose(&report, nr_longest);
	span_coverage_init(&coverage, &report);
	if (!has_all_waits)
		span_input_read_again(input, &coverage);
	query_settle(&input->selection);
	span_report_explain(&report, &coverage);
	(json ? spans_json_write : spans_text_write)(stdout, &report);
	if (!fflush(stdout))
		span_notes_print(&report);
	span_coverage_deinit(&coverage);
	span_report_deinit(&report);
}

static void list_spans(struct input *input, bool json)
{
	input->ignores_code = true;
	span_input_open(input);
	(json ? span_listing_json_write : span_listing_text_write)(stdout, &input->selection);
}

static int run_spans(struct cmdline *line)
{
	struct input input = { .reads_spans = true };
	size_t nr_longest = DEFAULT_LONGEST;
	bool json = false, list = false;

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_LONGEST)
			nr_longest = cmdline_number(line, line->value, 0, MAX_LISTED_SPANS);
		else if (key == OPTION_LIST)
			list = true;
		else if (key == OPTION_JSON)
			json = true;
		else
			input_take_option(&input, line, key);
	}
	input_take_rest(&input, line);
	if (input.filter.parallelism.count || filter_needs_code(&input.filter))
		cmdline_refuse(
			line,
			"a span is counted whole, so --symbols, --dsos and --parallelism do not apply: "
			"give them to report or waits, with --in-span");
	if (list)
		list_spans(&input, json);
	else
		report_spans(&input, nr_longest, json);
	if (list || filter_chooses_threads(&input.filter))
		span_notes_on_counted(&input.selection);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct verb spans_verb = {
	.name = "spans",
	.summary = "show how long each call or request took, and why the slow ones were slow",
	.usage = "[OPTIONS]",
	.examples = "  wplat spans                     percentiles, and the causes of the tail\n"
		    "  wplat spans --slowest 0.1%      explain only the slowest of those\n"
		    "  wplat spans --time 03:12,+1m    those that began in that minute\n"
		    "  wplat spans --list --json       every span, to set beside your own log\n",
	.description =
		"Reads a recording that was made with record --span. For each scope and name it "
		"prints the count, percentiles and a histogram. It then compares the slow spans with "
		"typical ones, and ranks functions, locks with their holders, other waits and "
		"neighbours by the time that they add. No moment counts twice.\n"
		"The slow ones are the slowest 1%, and up to 5% if those took ten times the median. "
		"--slowest chooses them exactly, and --in-span chooses among the names. Spans whose "
		"beginning or end was not seen are counted apart.",
	.sample = "$ wplat spans\n"
		  "shop: 2.08 s elapsed\n"
		  "\n"
		  "serve: 3,000 spans, 1,445 a second\n"
		  "...\n"
		  "     p50       p90       p99     p99.9       max\n"
		  "  169 us    169 us   30.6 ms   60.0 ms   60.1 ms\n"
		  "...\n"
		  "   Added  Share  Main in  Cause\n"
		  "  1.78 s    86%       30  stock_lock, held by 'auditor' in audit_stock\n"
		  "...\n"
		  "  211 ms    10%        7  running search_discounts\n"
		  "...\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_spans,
};
