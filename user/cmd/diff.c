// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdint.h>

#include "cmd/destination.h"
#include "cmd/diff_page.h"
#include "cmd/key_help.h"
#include "cmd/verbs.h"
#include "render/export/diff_svg.h"
#include "render/format/style.h"
#include "render/text/diff_json.h"
#include "render/text/diff_text.h"
#include "render/text/gate_json.h"
#include "render/text/gate_markdown.h"
#include "render/text/gate_text.h"
#include "render/text/header.h"

#define DEFAULT_LIMIT 0.1
#define DEFAULT_NOISE_ROWS 5

enum {
	OPTION_JSON = 0x100,
	OPTION_PERCENT_LIMIT,
	OPTION_FAIL_OVER,
	OPTION_BEFORE,
	OPTION_AFTER,
	OPTION_MARKDOWN,
	OPTION_HTML,
	OPTION_WEIGHT
};

static const struct option_spec options[] = {
	{ OPTION_BEFORE, "before", "FILE", "and more: several runs, to tell a change from noise" },
	{ OPTION_AFTER, "after", "FILE", "and more: the runs to compare with those" },
	{ 's', "sort", "KEYS", shared_key_help },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "add up the changes under N% in one row (default 0.1)" },
	{ OPTION_FAIL_OVER, "fail-over", "LIMIT",
	  "exit with 3 if it is slower by more than this, as in 5% or 2s" },
	{ 'o', "svg", "FILE", "also draw a differential flame graph" },
	{ OPTION_WEIGHT, "weight", "WEIGHT",
	  "what it weighs: wall (default) or cpu; or compare: events" },
	{ OPTION_HTML, "html", "FILE", "also write the comparison as one page" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{ OPTION_MARKDOWN, "markdown", NULL,
	  "with --before and --after: print it for a pull request" },
	{},
};

struct request {
	struct input inputs[NR_SIDES];
	struct diff diff;
	struct diff_runs runs;
	bool several; /* recordings a side: the runs are used, and only the options of the diff */
	struct gate_limit limit;
	const char *svg;
	const char *html;
	enum metric metric; /* NR_METRICS until one is chosen */
	bool json;
	bool markdown;
};

static void take_limit(struct request *request, const struct cmdline *line)
{
	char *end;

	request->limit.text = line->value;
	request->limit.ns = 0;
	request->limit.percent = strtod(line->value, &end);
	if (!isdigit((u8)line->value[*line->value == '.']) || !*end)
		cmdline_refuse_value(line, "a percentage or a time, such as 5% or 2s");
	if (!strcmp(end, "%"))
		return;
	request->limit.percent = 0;
	request->limit.ns = cmdline_duration(line, line->value);
}

static enum metric parse_weight(const struct cmdline *line)
{
	enum metric metric = metric_find(line->value);

	if (metric != METRIC_WALL && metric != METRIC_CPU && metric != METRIC_EVENTS)
		cmdline_refuse_value(line, "wall, cpu or events");
	return metric;
}

static void take_path(struct request *request, const struct cmdline *line, const char *path)
{
	if (request->inputs[AFTER].path)
		cmdline_refuse(line, "diff takes two recordings, and '%s' is a third", path);
	request->inputs[request->inputs[BEFORE].path ? AFTER : BEFORE].path = path;
}

static void settle_runs(struct request *request, struct cmdline *line)
{
	const char *stray = request->inputs[BEFORE].path;
	double limit = request->diff.percent_limit;
	bool shows_all = request->json || limit >= 0;

	diff_runs_check(&request->runs, line);
	if (stray)
		cmdline_refuse(line, "'%s' is on neither side: put it after --before or --after",
			       stray);
	if (request->svg)
		cmdline_refuse(line,
			       "--svg draws two recordings: wplat diff BEFORE AFTER --svg FILE");
	if (request->json && request->markdown)
		cmdline_refuse(line, "--json and --markdown cannot share standard output");
	request->runs.gate.max_noise_rows = shows_all ? SIZE_MAX : DEFAULT_NOISE_ROWS;
	request->runs.gate.max_rows = request->markdown ? MARKDOWN_MAX_ROWS : SIZE_MAX;
}

/* A limit and an interval are about the elapsed time, whatever was sampled. */
static void choose_event(struct request *request, const struct cmdline *line)
{
	enum event_want wants = WANT_ANY;

	if (request->metric == METRIC_EVENTS)
		wants = WANT_COUNT;
	else if (request->metric != NR_METRICS)
		wants = WANT_TIME;
	if (request->several || request->limit.text) {
		if (wants == WANT_COUNT)
			cmdline_refuse(
				line,
				"--fail-over, --before and --after compare time, and not events");
		wants = WANT_TIME;
	}
	if (request->html && wants == WANT_COUNT)
		cmdline_refuse(line, "--html compares time, so it takes no --weight events");
	if (request->html)
		wants = WANT_TIME;
	request->inputs[BEFORE].wants = request->inputs[AFTER].wants = wants;
}

static void settle(struct request *request, struct cmdline *line)
{
	struct diff *diff = &request->diff;

	for (const char *path; (path = cmdline_take_word(line));)
		take_path(request, line, path);
	if (request->several)
		settle_runs(request, line);
	else if (request->markdown)
		cmdline_refuse(line, "--markdown needs --before and --after");
	request->inputs[BEFORE].path = request->inputs[BEFORE].path ?: "wplat.data.old";
	if (!diff->keys.count)
		cmdline_check(key_list_parse(&diff->keys, request->several ? "step" : "comm"));
	for (size_t i = 0; i < diff->keys.count; i++)
		if (key_infos[diff->keys.at[i]].local)
			cmdline_refuse(line,
				       "the key %s means nothing from one recording to the next",
				       key_infos[diff->keys.at[i]].name);
	diff->by_cpu =
		input_order(request->inputs, METRIC_BIT(METRIC_WALL) | METRIC_BIT(METRIC_CPU), 0)
			.metric == METRIC_CPU;
	if (diff->percent_limit < 0)
		diff->percent_limit = request->json ? 0 : DEFAULT_LIMIT;
	if (request->metric == METRIC_CPU && !request->svg)
		cmdline_refuse(line, "--weight is for the flame graph, so it needs --svg");
	choose_event(request, line);
	if (request->metric == NR_METRICS)
		request->metric = request->inputs->filter.spans.given ? METRIC_SPAN : METRIC_WALL;
	if (request->json && request->svg && !strcmp(request->svg, "-"))
		cmdline_refuse(line, "--json and --svg - cannot share standard output");
}

static void parse(struct request *request, struct cmdline *line)
{
	for (int key; (key = cmdline_next(line));) {
		request->several |= key == OPTION_BEFORE || key == OPTION_AFTER;
		if (key == OPTION_BEFORE || key == OPTION_AFTER)
			diff_runs_take(&request->runs, line, key == OPTION_BEFORE ? BEFORE : AFTER);
		else if (key == OPTION_MARKDOWN)
			request->markdown = true;
		else if (key == 's')
			cmdline_check(key_list_parse(&request->diff.keys, line->value));
		else if (key == OPTION_PERCENT_LIMIT)
			request->diff.percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_FAIL_OVER)
			take_limit(request, line);
		else if (key == 'o')
			request->svg = line->value;
		else if (key == OPTION_HTML)
			request->html = line->value;
		else if (key == OPTION_WEIGHT)
			request->metric = parse_weight(line);
		else if (key == OPTION_JSON)
			request->json = true;
		else if (key == 'i')
			take_path(request, line, line->value);
		else if (input_take_option(&request->inputs[BEFORE], line, key))
			input_take_option(&request->inputs[AFTER], line, key);
	}
	settle(request, line);
}

static void open_side(struct request *request, enum side side)
{
	diff_open_input(&request->inputs[side], request->limit.text);
	request->diff.sides[side] = &request->inputs[side].selection;
}

static void check_units(struct request *request)
{
	const struct input *before = &request->inputs[BEFORE], *after = &request->inputs[AFTER];

	if (before->selection.counts_events != after->selection.counts_events)
		message_check(error_remedy(
			error_create(
				"%s shows %s and %s shows %s, and only one of those is a count",
				before->path, recording_info(&before->rec, "event"), after->path,
				recording_info(&after->rec, "event")),
			"choose an event that both have with --event NAME, or their times with --weight wall"));
	if (request->metric == METRIC_EVENTS || after->selection.counts_events)
		request->metric = input_require(after, METRIC_EVENTS);
}

static void warn_of_differences(const struct request *request)
{
	const struct input *before = &request->inputs[BEFORE], *after = &request->inputs[AFTER];

	for (const struct fact *fact = facts; fact->key; fact++) {
		auto_free char *first = header_fact_text(fact, &before->rec);
		auto_free char *second = header_fact_text(fact, &after->rec);

		if (fact_skews(fact, &before->rec, &after->rec))
			message_warn(error_create("the recordings differ in %s: %s, then %s",
						  fact->title, first, second));
	}
}

static void warn_of_crowding(const struct diff *diff)
{
	vec_for_each(scope, &diff->scopes) {
		if (!scope->skewed)
			continue;
		message_warn(error_remedy(
			error_create(
				"%s of the change in %s is idle time spent waiting for a CPU: %s, then %s",
				style_change(scope->crowded.wall_ns).text,
				recording_string(diff->sides[AFTER]->rec,
						 scope->sides[AFTER]->name),
				style_time(scope->crowded.sides[BEFORE].wall_ns).text,
				style_time(scope->crowded.sides[AFTER].wall_ns).text),
			"other work or a CPU quota held it up: record both on a quiet machine"));
		return;
	}
}

static void check_scopes(const struct request *request)
{
	if (!request->diff.scopes.count)
		message_check(error_remedy(error_create("%s and %s have no scope in common",
							request->inputs[BEFORE].path,
							request->inputs[AFTER].path),
					   "wplat report shows the scopes of each"));
	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct input *input = &request->inputs[side];
		const u32_vec *alone = &request->diff.alone[side];

		if (alone->count)
			message_warn(error_create(
				"only %s has the scope '%s'%s, which is left out", input->path,
				recording_string(
					&input->rec,
					selection_scope(&input->selection, *alone->at)->name),
				alone->count > 1 ?
					style_figure(", with %zu more", alone->count - 1).text :
					""));
	}
}

static void draw(struct request *request)
{
	struct selection **sides = request->diff.sides;
	struct destination destination;

	message_check(destination_check(request->svg, request->inputs[BEFORE].path));
	if ((sides[BEFORE]->scopes.count > 1) != (sides[AFTER]->scopes.count > 1))
		message_check(error_remedy(
			error_create(
				"one recording has several scopes, so their stacks do not line up"),
			"choose one with --scope NAME"));
	message_check(destination_open(&destination, request->svg, request->inputs[AFTER].path));
	diff_svg_write(destination.file, sides, request->metric);
	message_check(destination_close(&destination));
}

static int judge(const struct request *request)
{
	int status = EXIT_SUCCESS;

	vec_for_each(scope, &request->diff.scopes) {
		const struct delta *whole = &scope->whole;

		if (whole->wall_ns <= (s64)request->limit.ns ||
		    whole->wall_percent <= request->limit.percent)
			continue;
		message_note(
			"%s is %s slower (%+.1f%%), which is over the limit of %s",
			recording_string(&request->inputs[AFTER].rec, scope->sides[AFTER]->name),
			style_time(whole->wall_ns).text, whole->wall_percent, request->limit.text);
		status = EXIT_SLOWER;
	}
	return status;
}

static int compare_runs(struct request *request)
{
	struct diff_runs *runs = &request->runs;
	int status;

	runs->set.keys = request->diff.keys;
	runs->gate.limit = request->limit;
	runs->gate.percent_limit = request->diff.percent_limit;
	runs->gate.by_cpu = request->diff.by_cpu;
	diff_runs_compare(runs, &request->inputs[BEFORE]);
	if (request->html)
		diff_page_write_runs(request->html, runs, &request->inputs[BEFORE]);
	if (request->json)
		json_write(stdout, gate_json_create(&runs->gate));
	else
		(request->markdown ? gate_markdown_write : gate_text_write)(stdout, &runs->gate);
	fflush(stdout);
	status = diff_runs_judge(runs);
	diff_runs_deinit(runs);
	for (enum side side = 0; side < NR_SIDES; side++)
		filter_deinit(&request->inputs[side].filter);
	return status;
}

static int run_diff(struct cmdline *line)
{
	struct request request = { .diff.percent_limit = -1, .metric = NR_METRICS };
	int status;

	parse(&request, line);
	if (request.html)
		diff_page_prepare(request.html, &request.inputs[BEFORE].filter, line);
	if (request.inputs[BEFORE].filter.time.given)
		message_note(
			"the rows are those of the stretch; the headline and --fail-over are of the whole recordings");
	if (request.several)
		return compare_runs(&request);
	open_side(&request, BEFORE);
	open_side(&request, AFTER);
	check_units(&request);
	diff_compute(&request.diff);
	check_scopes(&request);
	warn_of_differences(&request);
	warn_of_crowding(&request.diff);
	if (request.svg)
		draw(&request);
	if (request.html)
		diff_page_write(request.html, &request.diff, request.inputs);
	if (!request.svg || strcmp(request.svg, "-") != 0)
		(request.json ? diff_json_write : diff_text_write)(stdout, &request.diff);
	fflush(stdout);
	status = request.limit.text ? judge(&request) : EXIT_SUCCESS;
	diff_deinit(&request.diff);
	input_close(&request.inputs[BEFORE]);
	input_close(&request.inputs[AFTER]);
	return status;
}

const struct verb diff_verb = {
	.name = "diff",
	.summary = "split the change in elapsed time between two recordings",
	.usage = "[OPTIONS] [BEFORE [AFTER]]",
	.examples =
		"  wplat diff                               wplat.data.old against wplat.data\n"
		"  wplat diff a.data b.data -s step         which steps of a build gained or lost\n"
		"  wplat diff a.data b.data --svg ab.svg    with a differential flame graph\n"
		"  wplat diff a.data b.data --html ab.html  as a page that can be sent\n"
		"  wplat diff main.data --fail-over 5%      for CI: exit with 3 if it got slower\n"
		"  wplat diff --before a/* --after b/*      several runs a side, with intervals\n",
	.description =
		"Shows the change in elapsed time and splits it, in seconds, by command, step or function. With [idle], the rows add up to the change. Steps are matched across build folders, temporary names and changed options. It warns if the two recordings' machines or settings differ.\n"
		"With --before and --after, each followed by the recordings of several runs, the rows are steps, and each change has a confidence interval. Runs that lie far from the others are left out, and a doubtful change says how many more runs would settle it.\n"
		"The exit status is 3 if a scope is slower by more than --fail-over allows. With --before and --after, that must also be more than the noise explains.",
	.sample =
		"$ wplat diff a.data b.data -s step --percent-limit 1\n"
		"make: 649 ms faster (-27.6%)\n"
		"  elapsed    2.35 s -> 1.70 s\n"
		"  CPU        2.71 s -> 2.58 s (-4.8%)\n"
		"\n"
		"   Change    Before     After  CPU change   Parallelism  Step\n"
		"  -689 ms    1.32 s    626 ms     -142 ms    1.0 -> 1.9  xz -T2 --block-size=1M zlib.tar  (was: xz --block-size=1M zlib.tar)\n"
		"   -35 ms     85 ms     50 ms      -63 ms    1.8 -> 1.9  compile trees.c\n"
		"   +27 ms     29 ms     56 ms      +27 ms    1.9 -> 1.5  compile gzwrite.c\n"
		"   -18 ms    143 ms    124 ms                            [idle]\n"
		"   +17 ms     94 ms    111 ms      +33 ms    1.3 -> 1.4  compile test/example.c\n"
		"   +50 ms    682 ms    732 ms      +16 ms    1.6 -> 1.5  [21 smaller changes]\n"
		"  -649 ms    2.35 s    1.70 s     -129 ms    1.2 -> 1.5  [total]\n",
	.options = (const struct option_spec *const[]){ input_options, options, order_options,
							filter_options, NULL },
	.run = run_diff,
};
